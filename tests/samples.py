"""The code samples of a docs page, to run with the names that they take for granted."""

import ast
import asyncio
import inspect
import re
import shlex
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[1]
FENCED = re.compile(
    r"^[ \t]*(?P<fence>`{3,})(?P<language>\w*)[^\n]*\n(?P<code>.*?)^[ \t]*(?P=fence)[ \t]*$", re.M | re.S
)


def samples(page, language="py"):
    """Each block of a language, after as many empty lines as put it on its own line of the page."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = [block for block in FENCED.finditer(text) if block["language"] == language]
    return ["\n" * text.count("\n", 0, block.start("code")) + textwrap.dedent(block["code"]) for block in blocks]


def commands_of(page):
    """The arguments of each `boundary-gate` command in the page's shell and output blocks."""
    blocks = "".join(samples(page, "sh") + samples(page, "text")).replace("\\\n", "")
    lines = re.findall(r"^(?:\$ )?boundary-gate (.*)", blocks, re.M)
    return [shlex.split(line.partition(" > ")[0], comments=True) for line in lines]


def run_sample(page, holding, /, **names):
    """Run the page's one `py` block that holds some text, and return the names as it leaves them."""
    (code,) = (each for each in samples(page) if holding in each)
    outcome = eval(compile(code, str(ROOT / "docs" / page), "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
    if inspect.iscoroutine(outcome):
        asyncio.run(outcome)
    return names
