"""Print findings as a compiler prints errors."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from boundary_gate import Explanation, Finding, Report, Verdict
from boundary_gate.model.printable import one_line, plural, printable, quoted
from boundary_gate.reporting.notes import place
from boundary_gate.reporting.report import overall

STYLES = {
    Verdict.VERIFIED: "green",
    Verdict.DERIVED: "blue",
    Verdict.REFUTED: "bold red",
    Verdict.TAINTED: "bold yellow",
    Verdict.UNVERIFIED: "magenta",
}
_STATUS_STYLES = {"passed": "bold green", "failed": "bold red", "unchecked": "bold yellow"}
_FACTS_SHOWN = 3
_LEAST_WIDTH = 80


def print_findings(
    out: Console, report: Report, findings: Iterable[Finding], explanations: Iterable[Explanation] = ()
) -> None:
    """Each of these findings of the report under its line of text, with the evidence and any explanation."""
    accounts = {each.finding.claim.start: list(each.lines()) for each in explanations}
    starts = [0, *(found.end() for found in re.finditer("\n", report.text)), len(report.text) + 1]
    for finding in findings:
        claim, style = finding.claim, STYLES[finding.verdict]
        line = bisect_right(starts, claim.start)
        first, last = starts[line - 1], starts[line] - 1
        margin = " " * (len(str(line)) + 1)
        room = max(out.width, _LEAST_WIDTH) - len(margin) - 3
        before, figure, after = _excerpt(report.text, first, claim.start, min(claim.end, last), last, room)
        where = f"{one_line(report.name or 'handoff')}:{line}:{claim.start - first + 1}: "
        marks = "^" * max(1, cell_len(figure))
        if finding.correction:
            marks += (
                f" should be {one_line(finding.correction)}{'' if finding.fits_wording else ', with other wording'}"
            )
        lines = [
            Text.assemble((where, "bold"), (finding.verdict, style), ": ", one_line(finding.reason)),
            Text.assemble((f" {line} | ", "dim"), before, (figure, style), after),
            Text.assemble((f"{margin} | ", "dim"), " " * cell_len(before), (marks, style)),
            *(Text.assemble((f"{margin} = ", "dim"), ground) for ground in _grounds(finding)),
            *(Text.assemble((f"{margin} : ", "dim"), account) for account in accounts.get(claim.start, ())),
        ]
        out.print(Text("\n").join(lines), end="\n\n")


def print_warnings(out: Console, warnings: Iterable[str]) -> None:
    """Each warning, once."""
    for warning in dict.fromkeys(warnings):
        out.print(Text.assemble(("warning", "bold yellow"), ": ", one_line(warning, 1000)))


def print_counts(out: Console, reports: Sequence[Report]) -> None:
    """The status and the count for each verdict: for each report if there are several, then for all."""
    if len(reports) > 1:
        for report in reports:
            out.print(Text.assemble(f"{one_line(report.name or 'handoff')}: ", _counts([report])))
    out.print(_counts(reports))


def _counts(reports: Sequence[Report]) -> Text:
    status = overall(report.status for report in reports)
    verdicts = [finding.verdict for report in reports for finding in report.findings]
    counts = ", ".join(f"{verdicts.count(verdict):,} {verdict}" for verdict in Verdict)
    return Text.assemble((status, _STATUS_STYLES[status]), f": {plural(len(verdicts), 'figure')}: {counts}")


def _excerpt(text: str, first: int, start: int, end: int, last: int, room: int) -> tuple[str, str, str]:
    """The figure and what stands on each side of it, cut to fit on one line."""
    spare = max(room - (end - start) - 2, 0)
    left = max(first, start - max(spare * 2 // 3, spare - (last - end)))
    right = min(last, end + spare - (start - left))
    parts = ("…" * (left > first) + text[left:start], text[start:end], text[end:right] + "…" * (right < last))
    before, figure, after = (printable(part).replace("\t", " ") for part in parts)
    return before, figure, after


def _grounds(finding: Finding) -> Iterator[str]:
    if finding.formula:
        yield f"formula: {one_line(finding.formula)}"
    for fact in finding.evidence[:_FACTS_SHOWN]:
        about = ", ".join(filter(None, (quoted(fact.label), str(fact.period or ""))))
        yield f"{place(fact)}: {about}: {one_line(fact.text)}"
    if len(finding.evidence) > _FACTS_SHOWN:
        yield f"and {plural(len(finding.evidence) - _FACTS_SHOWN, 'more fact')}"
    if origin := finding.origin:
        yield one_line(f"original error: {origin.text}{f' in {origin.handoff}' if origin.handoff else ''}")
