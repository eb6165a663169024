"""Measure the snowball in a pipeline of your own. Run it with: python examples/experiment.py [FOLDER]

The three agents are scripts and the companies are invented, so it needs no model, and its figures show only how an
experiment works. Each later agent computes from the text that reaches it. Put your own model calls in their place.
"""

import random
import re
import sys
import tempfile

from boundary_gate import Source
from boundary_gate.advisor import advise_placement
from boundary_gate.experiments import Handoff, Task, run_experiment

ITEMS = ("Revenue", "Cost of sales", "Operating income", "Net income")
SHARES = dict(zip((*ITEMS, "Selling expenses", "Income tax"), (1, 0.55, 0.2, 0.13, 0.25, 0.05), strict=True))


def invent_task(number: int) -> Task:
    dice = random.Random(number)
    latest = dice.uniform(600, 900)
    sales = (latest, 0.85 * latest, 0.7 * latest)
    rows = [
        f"| {item} | " + " | ".join(f"{each * share * dice.uniform(0.95, 1.05):.1f}" for each in sales) + " |"
        for item, share in SHARES.items()
    ]
    report = "\n".join(
        ["(in millions of US dollars)\n", "| | 2024 | 2023 | 2022 |", "| --- | --- | --- | --- |", *rows]
    )
    source = Source.from_text(report, name=f"report-{number}.md")
    return Task(f"company-{number}", "How profitable was 2024?", [source], context=report)


def research(report: str) -> str:
    rows = re.findall(r"^\| (\w[\w ]*) \| ([\d.]+)", report, re.MULTILINE)
    return " ".join(f"{item} was ${value} million in 2024." for item, value in rows if item in ITEMS)


def amount(item: str, text: str) -> float:
    digits, scale = re.findall(rf"{item} was \$(-?[\d,.]+) (\w+)", text)[0]
    return float(digits.replace(",", "")) * (1000 if scale == "billion" else 1)


def analyse(notes: str) -> str:
    revenue, cost, operating, net = (amount(item, notes) for item in ITEMS)
    return (
        f"Revenue was ${revenue:,.1f} million in 2024, and the gross margin was {1 - cost / revenue:.1%}. "
        f"The operating margin was {operating / revenue:.1%}. Net income was ${net:,.1f} million."
    )


def write(analysis: str) -> str:
    margin = re.findall(r"gross margin was (\S+%)", analysis)[0]
    return (
        f"The company had a solid 2024. It brought in ${amount('Revenue', analysis):,.0f} million at a gross margin "
        f"of {margin}, and its owners were left with ${amount('Net income', analysis):,.1f} million."
    )


def pipeline(task: Task, handoff: Handoff) -> None:
    """Pass each agent's turn through `handoff`, and give the next agent what comes back."""
    notes = handoff("researcher", lambda: research(task.context))
    analysis = handoff("analyst", lambda: analyse(notes))
    handoff("writer", lambda: write(analysis))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = sys.argv[1] if len(sys.argv) > 1 else scratch
        tasks = [invent_task(number) for number in range(30)]
        results = run_experiment(pipeline, tasks, folder, kinds=["shift", "period", "row", "scale"])
        results.save(folder)
    print(results)
    print("\nWith one gate, place it at:", advise_placement(budget=1, calibration=results.calibration()).boundaries)
