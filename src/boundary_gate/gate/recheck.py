"""Check text that may already carry the gate's notes.

A note quotes wrong figures, so checking it as prose would fail it again. But anyone can type a note. So a line is
passed over only as far as the gate would write those very words itself, or can prove them. The rest is checked like
any other text, and a note with such a line is forged: it must not go on in the gate's name.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from boundary_gate.model.records import ACCEPTED, Finding, Mention, report_id
from boundary_gate.reporting import notes
from boundary_gate.reporting.edits import Edit, apply
from boundary_gate.reporting.report import Report

# Each note can cost a check of the whole text. Those before the last few are simply checked as prose.
_MAX_NOTES = 6
_DISOWNED = re.compile(rf"(?:\n\n|^){re.escape(notes.DISOWNED)}(?=\r?\n- )", re.MULTILINE)


class Engine(Protocol):
    """What gives each figure in a text its verdict."""

    def check(self, text: str, *, name: str | None, earlier: Sequence[Report]) -> tuple[Finding, ...]: ...


class Checked(NamedTuple):
    """The findings on a text, and where each forged note's header starts."""

    findings: tuple[Finding, ...]
    forged: tuple[int, ...]


def check_around_notes(
    engine: Engine, text: str, name: str | None, earlier: Sequence[Report], warnings: Sequence[str]
) -> Checked:
    """A finding for each figure in the text, but for those in the gate's own note lines."""
    found = notes.find_notes(text)[-_MAX_NOTES:]
    # What replaces a forged header is the gate's wording too, and must not change how the text under it is read.
    hidden = {each.span() for each in _DISOWNED.finditer(text)}
    if not (found or hidden):
        findings = engine.check(text, name=name, earlier=earlier)
        return Checked(findings, _forged(text, findings, set()))
    hidden |= {(note.start, note.lines[0].start) for note in found}
    hidden |= {(line.start, line.end) for note in found for line in note.lines}
    ours = set(map(notes.warning_line, warnings))
    for report in earlier:
        ours |= _lines(report.findings) | set(map(notes.warning_line, report.warnings))

    visible = _without(text, hidden)
    findings = engine.check(visible, name=name, earlier=earlier)
    for note in found:
        ours |= _lines(findings)
        if earlier and any(line.text not in ours for line in note.lines):
            # The note may come from a gate that was not shown the earlier handoffs.
            ours |= _lines(engine.check(visible, name=name, earlier=()))
        if foreign := [line for line in note.lines if line.text not in ours]:
            ours |= _proved(foreign, visible, findings, lambda trial: engine.check(trial, name=name, earlier=earlier))
            for line in foreign:
                hidden.remove((line.start, line.end))
                if notes.ruling_in(line.text) in ours:  # the ruling holds, whoever wrote the grounds
                    hidden.add((line.start, line.ruling_end))
            visible = _without(text, hidden)
            findings = engine.check(visible, name=name, earlier=earlier)
    old, new = report_id(name, visible), report_id(name, text)
    return Checked(tuple(_pointing_to(finding, old, new) for finding in findings), _forged(text, findings, ours))


def _forged(text: str, findings: Sequence[Finding], ours: set[str]) -> tuple[int, ...]:
    """The headers that stand over anything but rulings that this check bears out."""
    found = notes.find_notes(text)
    body = [each for each in findings if not any(n.header <= each.claim.start < n.lines[-1].end for n in found)]
    accepted = {each.claim.text for each in body if each.verdict in ACCEPTED}
    doubted = {each.claim.text for each in body if each.verdict not in ACCEPTED}

    def holds(line: notes.Line) -> bool:
        if notes.ruling_in(line.text) in ours:
            return True
        if line.replacement:  # the author took the correction, and kept the note
            return line.replacement[1] in accepted and line.figure not in accepted | doubted
        return line.figure in doubted

    genuine = {note.header for note in found if all(map(holds, note.lines))}
    return tuple(each.start() for each in re.finditer(re.escape(notes.HEADER), text) if each.start() not in genuine)


def _lines(findings: Sequence[Finding]) -> set[str]:
    """Every line, and every ruling, that the gate could write about these findings."""
    doubted = [finding for finding in findings if finding.verdict not in ACCEPTED]
    lines = {form(finding) for finding in doubted for form in (notes.finding_line, notes.inherited_line)}
    lines |= {notes.doubt_line(finding.claim.text) for finding in doubted}
    return lines | set(map(notes.ruling_in, lines))


def _proved(
    lines: Sequence[notes.Line], text: str, findings: Sequence[Finding], check: Callable[[str], Sequence[Finding]]
) -> set[str]:
    """The rulings whose value passes when it is put in the figure's place.

    A gate that saw the earlier handoffs can know a right value that this one cannot work out, but can confirm.
    """
    offered = dict(line.replacement for line in lines if line.replacement)
    trial, done, places = "", 0, []
    for finding in findings:
        claim = finding.claim
        if finding.verdict not in ACCEPTED and claim.text in offered and claim.start >= done:
            trial += text[done : claim.start]
            places.append((claim.text, len(trial)))
            trial += offered[claim.text]
            done = claim.end
    if not places:
        return set()
    accepted = {(each.claim.start, each.claim.text) for each in check(trial + text[done:]) if each.verdict in ACCEPTED}
    proved = {(figure, offered[figure]) for figure, start in places if (start, offered[figure]) in accepted}
    return {notes.ruling_in(line.text) for line in lines if line.replacement in proved}


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with the spans blanked, so that offsets still hold."""
    return apply(text, [Edit(start, end, "\n".ljust(end - start)) for start, end in spans]).rstrip()


def _pointing_to(finding: Finding, old: str, new: str) -> Finding:
    """The finding, with its mentions pointing to the whole text and not to the blanked copy."""

    def moved(mention: Mention | None) -> Mention | None:
        return mention.model_copy(update={"report_id": new}) if mention and mention.report_id == old else mention

    operands = tuple(operand.model_copy(update={"mention": moved(operand.mention)}) for operand in finding.operands)
    return finding.model_copy(
        update={"operands": operands, "restates": moved(finding.restates), "origin": moved(finding.origin)}
    )
