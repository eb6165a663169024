"use strict";
const users = new Map(); // a figure's key, to the figures that repeat it or are computed from it
for (const figure of document.querySelectorAll(".figure")) {
  for (const input of figure.dataset.inputs.split(" ").filter(Boolean)) {
    if (!users.has(input)) users.set(input, []);
    users.get(input).push(figure.dataset.key);
  }
}

function builtOn(key) {
  const found = new Set([key]);
  for (const each of found) for (const user of users.get(each) ?? []) found.add(user);
  found.delete(key);
  return found;
}

function choose(key) {
  for (const old of document.querySelectorAll(".built, .chosen")) old.classList.remove("built", "chosen");
  document.querySelector('[aria-pressed="true"]')?.setAttribute("aria-pressed", "false");
  document.getElementById("hint").hidden = key !== null;
  if (key === null) return;
  const built = builtOn(key);
  for (const each of built) document.getElementById(`f${each}`).classList.add("built");
  const details = document.getElementById(`d${key}`);
  details.classList.add("chosen");
  details.querySelector(".reach").textContent =
    built.size ? `${built.size} ${built.size === 1 ? "figure is" : "figures are"} built on it` : "";
  details.parentElement.scrollTop = 0;
  const figure = document.getElementById(`f${key}`);
  figure.setAttribute("aria-pressed", "true");
  figure.focus();
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button) choose(button.getAttribute("aria-pressed") === "true" ? null : button.dataset.key);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") choose(null);
});
document.body.classList.add("live");
