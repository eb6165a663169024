"""Make correcting twice the same as correcting once."""

from collections.abc import Callable, Sequence

from boundary_gate.model.records import FAILING, Claim, Finding, Mention, report_id
from boundary_gate.reporting.edits import apply, safe_edits

_ROUNDS = 3


def stable(
    text: str, name: str | None, findings: Sequence[Finding], check: Callable[[str], Sequence[Finding]]
) -> list[Finding]:
    """The findings, with corrections that leave a text in which `check` has nothing more to correct."""
    findings = list(findings)
    for _ in range(_ROUNDS):
        if not (edits := safe_edits(text, findings)):
            return findings
        corrected = apply(text, edits)
        again = check(corrected)
        if not (further := {edit.start for edit in safe_edits(corrected, again)}):
            return findings
        if len(again) != len(findings):
            break
        made = {edit.start for edit in edits}
        claims = {second.claim.start: first.claim for first, second in zip(findings, again, strict=True)}
        for at, (first, second) in enumerate(zip(findings, again, strict=True)):
            if second.claim.start not in further:
                continue
            if first.claim.start in made:
                findings[at] = unfitting(first)
            elif first.verdict in FAILING:  # its value shows once the others are right
                findings[at] = first.model_copy(
                    update={name: getattr(second, name) for name in ("correction", "expected", "fits_wording")}
                )
            else:  # it shows as wrong once the others are right
                findings[at] = _moved(second, claims, report_id(name, corrected), report_id(name, text))
    return [unfitting(finding) if finding.correction else finding for finding in findings]


def unfitting(finding: Finding) -> Finding:
    """The finding, with its correction offered but not made."""
    return finding.model_copy(update={"fits_wording": False})


def _moved(finding: Finding, claims: dict[int, Claim], old: str, new: str) -> Finding:
    """A finding on the corrected text, as one on the text itself."""

    def moved(mention: Mention | None) -> Mention | None:
        if mention is None or mention.report_id != old:
            return mention
        claim = claims[mention.start]
        return mention.model_copy(update={"report_id": new, "start": claim.start, "end": claim.end, "text": claim.text})

    operands = tuple(each.model_copy(update={"mention": moved(each.mention)}) for each in finding.operands)
    links = {"restates": moved(finding.restates), "origin": moved(finding.origin), "operands": operands}
    return finding.model_copy(update={"claim": claims[finding.claim.start], **links})
