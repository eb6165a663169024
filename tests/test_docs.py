"""The Python in the docs runs, and their links lead somewhere."""

import re
import textwrap
from urllib.parse import unquote, urlsplit

import pytest
from samples import FENCED, ROOT, samples
from scripts import run_script

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LINK = re.compile(r"\]\(<?([^)\s>]+)|^\[[^\]^]+\]: +(\S+)|\b(?:src|href)=\"([^\"]+)", re.M)


def python_of(page):
    """Its Python blocks as one script, with the page's line numbers so that a traceback points into the page."""
    text, script = page.read_text(encoding="utf-8"), ""
    for block in FENCED.finditer(text):
        if block["language"] == "python":
            script += "\n" * (text.count("\n", 0, block.start("code")) - script.count("\n"))
            script += textwrap.dedent(block["code"])
    return script


def prose_of(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ +(.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for found in LINK.finditer(re.sub(r"`[^`\n]*`", "", prose_of(page))):
        link = urlsplit(found[found.lastindex])
        if link.scheme or link.netloc:
            continue
        target = page.parent / unquote(link.path) if link.path else page
        if not target.exists() or (link.fragment and target.suffix == ".md" and link.fragment not in anchors(target)):
            yield link.geturl()


def run_page(page, scratch):
    script = scratch / f"{page.stem}_page.py"
    script.write_text(python_of(page), encoding="utf-8")
    return run_script(script, scratch)


@pytest.mark.parametrize("page", list(filter(python_of, PAGES)), ids=lambda page: page.name)
def test_the_python_of_a_page_runs_from_top_to_bottom(page, tmp_path):
    run_page(page, tmp_path)


@pytest.mark.parametrize(
    "page", ["adapters", "audit", "autogen", "crewai", "langgraph", "policies", "report", "rollout"]
)
def test_each_sample_that_needs_names_from_around_it_is_run_by_some_test(page):
    tests = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("tests/*/test_samples.py"))
    run = re.findall(rf'run_sample\(\s*"{page}\.md",\s*"([^"]+)"', tests)
    assert [code.strip() for code in samples(f"{page}.md") if not any(text in code for text in run)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_relative_links_of_a_page_resolve(page):
    assert list(broken_links(page)) == []


def test_a_failing_block_is_found_at_its_line(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("```python\nx = 0\n```\n```py\n...?\n```\n- Then:\n  ```python\n  1 / x\n  ```\n")
    with pytest.raises(AssertionError, match=r"(?s)line 9.*ZeroDivisionError"):
        run_page(page, tmp_path)


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# The `Gate`\n[a](a.md#the-gate) [b](#gone) ![c](c.png) [d](https://example.com) `e[0](f)`\n")
    assert list(broken_links(page)) == ["#gone", "c.png"]
