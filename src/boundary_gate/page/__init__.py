"""One self-contained HTML page for the reports of a run."""

import base64
import hashlib
import html
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import Protocol

from boundary_gate.model.printable import printable
from boundary_gate.model.records import Fact, Finding, Mention, Verdict
from boundary_gate.page.tables import Table, find_tables
from boundary_gate.reporting.notes import place

__all__ = ["to_html"]

# Each verdict has a sign and a kind of underline as well as a colour.
_SIGNS = {
    Verdict.VERIFIED: "✓",
    Verdict.DERIVED: "ƒ",
    Verdict.REFUTED: "✗",
    Verdict.TAINTED: "!",
    Verdict.UNVERIFIED: "?",
}
_ACTIONS = {
    "pass": "Forwarded as it was",
    "log": "Logged, and forwarded as it was",
    "annotate": "Forwarded with a note",
    "correct": "Corrected, and forwarded",
    "retry": "Sent back to its author for a retry",
    "block": "Blocked",
}


class _Shown(Protocol):
    """What the page needs of a `Report`, which imports this module."""

    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str | None: ...
    @property
    def text(self) -> str: ...
    @property
    def status(self) -> str: ...
    @property
    def findings(self) -> Sequence[Finding]: ...
    @property
    def warnings(self) -> Sequence[str]: ...


def to_html(
    reports: Sequence[_Shown], *, title: str = "Figures checked against the sources", actions: Sequence[str] = ()
) -> str:
    """The reports side by side, in order, with any `actions` taken on them. It loads nothing, and escapes all text."""
    style, script = (files(__name__).joinpath(name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
    keys: dict[tuple[str, int], str] = {}
    columns, details = [], []
    for number, report in enumerate(reports):
        own = [f"{number}-{index}" for index in range(len(report.findings))]
        for key, finding in zip(own, report.findings, strict=True):
            keys.setdefault((report.id, finding.claim.start), key)
        columns.append(_column(report, number, own, keys, actions[number] if number < len(actions) else None))
        details += [_details(finding, key, keys) for key, finding in zip(own, report.findings, strict=True)]
    verdicts = [finding.verdict for report in reports for finding in report.findings]
    legend = "".join(f"<li>{_badge(verdict)} {verdicts.count(verdict)}</li>" for verdict in Verdict)
    warnings = dict.fromkeys(warning for report in reports for warning in report.warnings)
    unread = "".join(f'<p class="warning"><b>Warning:</b> {_escape(warning)}</p>' for warning in warnings)
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{_escape(title)}</title>
<style>{style}</style>
</head>
<body>
<header><h1>{_escape(title)}</h1><ul class="legend">{legend}</ul>{unread}</header>
<main>{"".join(columns)}</main>
<aside aria-live="polite">
<p id="hint">Choose a figure to see its source or its formula, and what is built on it.</p>
{"".join(details)}
</aside>
<script>{script}</script>
</body>
</html>
"""


def notebook_view(report: _Shown) -> str:
    """The page in a frame, which keeps its styles and the notebook's apart."""
    return (
        '<iframe title="boundary-gate report" sandbox="allow-scripts" style="width:100%;height:30rem;border:0" '
        f'srcdoc="{html.escape(to_html([report]))}"></iframe>'
    )


def _column(
    report: _Shown, number: int, own: Sequence[str], keys: Mapping[tuple[str, int], str], action: str | None
) -> str:
    text, starts = report.text, [finding.claim.start for finding in report.findings]

    def marked(done: int, end: int, show: Callable[[str], str] = _escape) -> str:
        """A stretch of the text, with each figure that starts in it as a button."""
        parts = []
        for at in range(bisect_left(starts, done), bisect_left(starts, end)):
            start = max(starts[at], done)
            stop = max(min(report.findings[at].claim.end, end), start)
            parts += [show(text[done:start]), _figure(report.findings[at], text[start:stop], own[at], keys)]
            done = stop
        return "".join(parts) + show(text[done:end])

    def table(found: Table) -> str:
        rows = (
            "".join(f"<{tag}>{marked(*cell, _in_cell)}</{tag}>" for cell in row)
            for tag, row in zip(["th", *["td"] * len(found.rows)], found.rows, strict=False)
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    body, done = "", 0
    for found in find_tables(text):
        body, done = body + marked(done, found.start) + table(found), found.end
    taken = (
        f'<p class="action" data-action="{_escape(action)}">{_escape(_ACTIONS.get(action, action))}</p>'
        if action
        else ""
    )
    return (
        f"<section><h2>{number + 1}. {_escape(report.name or 'handoff')} "
        f'<small class="{report.status}">{report.status}</small></h2>{taken}'
        f'<div class="text">{body}{marked(done, len(text))}</div></section>'
    )


def _figure(finding: Finding, written: str, key: str, keys: Mapping[tuple[str, int], str]) -> str:
    mentions = [finding.restates, finding.origin, *(operand.mention for operand in finding.operands)]
    inputs = dict.fromkeys(filter(None, (_key(mention, keys) for mention in mentions)))
    return (
        f'<button class="figure {finding.verdict}" id="f{key}" '
        f'data-key="{key}" data-inputs="{" ".join(inputs)}" data-sign="{_SIGNS[finding.verdict]}" '
        f'aria-label="{_escape(written)}, {finding.verdict}" aria-pressed="false">{_escape(written)}</button>'
    )


def _details(finding: Finding, key: str, keys: Mapping[tuple[str, int], str]) -> str:
    rows = []
    if finding.correction:
        reword = "" if finding.fits_wording else " (the words around it must change too)"
        rows.append(("Should be", f"<b>{_escape(finding.correction)}</b>{reword}"))
    rows += [("Source", _fact(fact)) for fact in finding.evidence]
    if finding.formula:
        rows.append(("Formula", f"<code>{_escape(finding.formula)}</code>"))
    for operand in finding.operands:
        value = _link(operand.mention, keys) if operand.mention else _escape(operand.text)
        rows.append(("Input", f"{_escape(operand.label)}: {value}" if operand.label else value))
    if finding.restates:
        rows.append(("Repeats", _link(finding.restates, keys)))
    if finding.origin and finding.origin != finding.restates:
        rows.append(("Original error", _link(finding.origin, keys)))
    return (
        f'<article id="d{key}"><h3>{_escape(finding.claim.text)} {_badge(finding.verdict)} '
        f'<small class="reach"></small></h3><p>{_escape(finding.reason)}</p>'
        f"<dl>{''.join(f'<dt>{term}</dt><dd>{value}</dd>' for term, value in rows)}</dl></article>"
    )


def _fact(fact: Fact) -> str:
    about = ", ".join(filter(None, (fact.label, str(fact.period or ""))))
    quote = f"<blockquote>{_escape(fact.quote)}</blockquote>" if fact.quote else ""
    return f"{_escape(place(fact))} · {_escape(about)} · <b>{_escape(fact.text)}</b>{quote}"


def _link(mention: Mention, keys: Mapping[tuple[str, int], str]) -> str:
    key, text = _key(mention, keys), _escape(mention.text)
    where = f" in {_escape(mention.handoff)}" if mention.handoff else ""
    return (f'<button class="link" data-key="{key}">{text}</button>' if key else text) + where


def _key(mention: Mention | None, keys: Mapping[tuple[str, int], str]) -> str | None:
    return keys.get((mention.report_id, mention.start)) if mention else None


def _badge(verdict: Verdict) -> str:
    return f'<span class="badge {verdict}" data-sign="{_SIGNS[verdict]}">{verdict}</span>'


def _in_cell(text: str) -> str:
    return _escape(text.replace("\\|", "|"))


def _escape(text: str) -> str:
    return html.escape(printable(text))


def _digest(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"
