import shutil

import pytest
from handmade import COST, finding

from boundary_gate import Action, Report
from boundary_gate.model.records import Mention, Operand
from boundary_gate.page import to_html

MARKUP = '</div></script><img src=x onerror="document.title=\'ran\'"><script>document.title="ran"</script>'


def mention(report, index):
    claim = report.findings[index].claim
    return Mention(text=claim.text, start=claim.start, end=claim.end, report_id=report.id, handoff=report.name)


def chain():
    """The margin is built on the profit, and only through that on the cost."""
    text = "Cost 🚢 was $71 billion, sales $80 billion."
    findings = (finding(text, "$71 billion", correction="$63 billion", evidence=(COST,)),)
    first = Report(name="researcher", text=text, findings=(*findings, finding(text, "$80 billion", "verified")))
    reports = [first]
    for name, text, figure in (
        ("analyst", "Profit was $9 billion.", "$9 billion"),
        ("writer", "A margin of 11%.", "11%"),
    ):
        operand = Operand(label="input", text="x", value=1, mention=mention(reports[-1], 0))
        built = finding(text, figure, "tainted", formula=f"{name}'s formula", operands=(operand,))
        reports.append(Report(name=name, text=text, findings=(built,)))
    return reports


def marked_up():
    text = f"{MARKUP} 5% {MARKUP}"
    fact = COST.model_copy(update=dict.fromkeys(("source", "label", "text", "quote"), MARKUP))
    where = Mention(text=MARKUP, start=0, end=1, report_id=MARKUP, handoff=MARKUP)
    operands = (Operand(label=MARKUP, text=MARKUP, value=1), Operand(label="", text="", value=1, mention=where))
    fields = {"reason": MARKUP, "formula": MARKUP, "evidence": (fact,), "origin": where, "operands": operands}
    found = finding(text, f"5% {MARKUP}", correction=MARKUP, **fields)
    return Report(name=MARKUP, text=text, findings=(found,), warnings=(MARKUP,))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    page = browser.new_page(offline=True)
    trouble = []
    page.on("request", lambda request: trouble.append(request.url))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    yield page
    page.close()
    assert trouble == []


def test_all_text_is_escaped():
    page = to_html([marked_up()], title=MARKUP)
    assert "<img" not in page
    assert page.count("<script") == page.count("</script") == 1


def test_markup_shows_as_text(page):
    page.set_content(to_html([marked_up()]))
    page.click(".figure")
    assert page.inner_text(".text") == marked_up().text
    assert page.inner_text("blockquote") == MARKUP
    assert page.title() != "ran"


def test_handoffs_stand_side_by_side_and_verdicts_do_not_rest_on_colour(page):
    page.set_content(to_html(chain()))
    boxes = [section.bounding_box() for section in page.locator("section").all()]
    assert len({box["y"] for box in boxes}) == 1
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"]
    looks = "all => all.map(e => [getComputedStyle(e).textDecorationStyle, getComputedStyle(e, '::after').content])"
    lines, signs = zip(*page.locator(".legend .badge").evaluate_all(looks), strict=True)
    assert len(set(lines)) == len(set(signs)) == 5


def test_choosing_a_figure_shows_its_grounds_and_all_that_is_built_on_it(page):
    page.set_content(to_html(chain()))
    assert "page 28" not in page.inner_text("aside")
    page.get_by_label("$71 billion, refuted").click()
    assert "annual.pdf, page 28" in page.inner_text("aside")
    assert COST.quote in page.inner_text("aside")
    assert page.locator(".built").all_inner_texts() == ["$9 billion", "11%"]

    page.get_by_label("11%, tainted").press("Enter")
    assert "writer's formula" in page.inner_text("aside")
    assert page.locator(".built").count() == 0
    page.click(".chosen .link")
    assert "analyst's formula" in page.inner_text("aside")
    page.keyboard.press("Escape")
    assert page.locator("article:visible, .built").count() == 0


def test_a_markdown_table_is_laid_out_as_one_and_its_figures_can_be_chosen(page):
    text = f"Costs:\n\n| Item | 2022 |\n|---|--:|\n| Cost of sales | $71 billion |\n| {MARKUP} | a \\| b |\n\nEnd."
    report = Report(text=text, findings=(finding(text, "$71 billion", evidence=(COST,)),))
    page.set_content(to_html([report], actions=[Action.BLOCK]))
    rows = [row.locator("th, td") for row in page.locator(".text tr").all()]
    shown = [[cell.strip() for cell in row.all_inner_texts()] for row in rows]
    assert shown == [["Item", "2022"], ["Cost of sales", "$71 billion"], [MARKUP, "a | b"]]
    boxes = [[cell.bounding_box() for cell in row.all()] for row in rows]
    assert len({row[1]["x"] for row in boxes}) == 1
    assert boxes[0][0]["y"] < boxes[1][0]["y"] == boxes[1][1]["y"]
    assert ("---" in page.inner_text(".text"), page.title() == "ran") == (False, False)
    assert "Blocked" in page.inner_text(".action")
    page.locator("td").get_by_label("$71 billion, refuted").click()
    assert "annual.pdf, page 28" in page.inner_text("aside")


def test_a_wide_table_scrolls_inside_its_own_handoff(page):
    text = "\n".join(f"|{cell * 40}" for cell in (" Quarter |", "---|", " 1,234,567 |"))
    page.set_content(to_html([Report(text=text), Report(text="Noted.")]))
    wide, other = (section.bounding_box() for section in page.locator("section").all())
    assert wide["x"] + wide["width"] < other["x"] < page.viewport_size["width"]
    assert page.locator("section").first.evaluate("it => it.scrollWidth > it.clientWidth")


def test_without_scripts_all_the_grounds_are_listed(browser):
    page = browser.new_page(java_script_enabled=False, offline=True)
    page.set_content(to_html(chain()))
    assert page.locator("article:visible").count() == 4


def test_the_notebook_view_works_in_its_frame(page):
    page.set_content(chain()[0]._repr_html_() + marked_up()._repr_html_())
    frame = page.frame_locator("iframe").first
    frame.get_by_label("$71 billion, refuted").click()
    assert "page 28" in frame.locator("aside").inner_text()
    assert page.locator("body > *").count() == 2
