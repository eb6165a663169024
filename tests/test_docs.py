"""The Python in the docs runs, and their links lead somewhere."""

import re
import textwrap
import tomllib
from urllib.parse import unquote, urlsplit

import pytest
from samples import FENCED, ROOT, samples
from scripts import run_script
from typer.main import get_command

from boundary_gate import __version__
from boundary_gate.cli import app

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


@pytest.mark.parametrize("page", ["../README.md", *(page.name for page in PAGES[1:])])
def test_each_sample_that_needs_names_from_around_it_is_run_by_some_test(page):
    tests = "".join(file.read_text(encoding="utf-8") for file in ROOT.glob("tests/**/test_*.py"))
    run = re.findall(rf'run_sample\(\s*"{re.escape(page)}",\s*"([^"]+)"', tests)
    assert [code.strip() for code in samples(page) if not any(text in code for text in run)] == []


@pytest.mark.parametrize(("name", "command"), get_command(app).commands.items())
def test_each_option_of_a_command_is_on_its_page(name, command):
    page = {"advise": "advisor", "experiment": "experiments", "audit": "audit", "cases": "audit", "page": "audit"}
    shown = set(re.findall(r"--[\w-]+", (ROOT / "docs" / f"{page.get(name, 'cli')}.md").read_text(encoding="utf-8")))
    options = {option for each in command.params for option in (*each.opts, *each.secondary_opts)}
    assert {option for option in options if option.startswith("--")} - shown == set()


def test_the_changelog_and_the_project_have_the_librarys_version():
    assert re.findall(r"^## (\d.*)", prose_of(ROOT / "CHANGELOG.md"), re.M)[0] == __version__
    assert tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"] == __version__


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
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
