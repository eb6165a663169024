"""The records that `Gate.explain` returns."""

from collections.abc import Iterator

from boundary_gate.model.printable import one_line
from boundary_gate.model.records import Finding, Record, Verdict

_LONGEST = 240


class Feature(Record):
    """One input of the scorer, and how far it moved a candidate."""

    name: str
    meaning: str
    value: float
    effect: float
    """What it adds to the candidate's log odds, against the value that its rivals have."""

    def __str__(self) -> str:
        return f"{self.effect:+5.1f} {self.name} = {self.value:g}: {self.meaning}"


class Candidate(Record):
    """Something that a figure may be about: a fact, an earlier figure, a total over rows or a formula."""

    description: str
    verdict: Verdict
    """What the figure is if it is about this."""
    probability: float
    about: float
    """The probability from the wording alone, before the values are compared."""
    wording: tuple[Feature, ...] = ()
    """The features that did most to set `about`."""
    value: tuple[Feature, ...] = ()
    """Those that did most to move it to `probability`."""


class Veto(Record):
    """A reason that no score may outweigh."""

    name: str
    meaning: str
    candidate: str | None = None
    """What it ruled out; `None` if it holds for the figure itself."""


class Explanation(Record):
    """How one figure got its verdict. Printing it gives a readable account."""

    finding: Finding
    right: float
    """The probability that the figure is right."""
    wrong: float
    no_candidate: float
    """The probability that it is about none of its candidates."""
    refute_at: float
    candidates: tuple[Candidate, ...] = ()
    """The likeliest first."""
    features: tuple[Feature, ...] = ()
    """Those that did most to correct the totals. An effect is on the log odds that the figure is wrong."""
    vetoes: tuple[Veto, ...] = ()

    def __str__(self) -> str:
        claim = self.finding.claim
        head = one_line(
            f"{claim.text}: {self.finding.verdict} [{self.finding.rule}]: {self.finding.reason}", 2 * _LONGEST
        )
        return "\n".join((head, *(f"  {line}" for line in self.lines())))

    def lines(self) -> Iterator[str]:
        """The account, without the finding."""
        claim = self.finding.claim
        read = (f'label "{claim.label}"', f"period {claim.period or 'none'}", claim.relation and f"a {claim.relation}")
        yield one_line(
            f"read as {claim.value}{f' {claim.unit}' if claim.unit else ''}, {', '.join(filter(None, read))}", _LONGEST
        )
        odds = f"right {self.right:.3f}, wrong {self.wrong:.3f} (fails at {self.refute_at:.3f})"
        yield f"{odds}, no candidate {self.no_candidate:.3f}"
        yield from (f"    {feature}" for feature in self.features)
        for number, each in enumerate(self.candidates):
            description = one_line(each.description, _LONGEST)
            yield f"{each.probability:.3f} (wording alone {each.about:.3f}) {each.verdict} by {description}"
            if number == 0 or each.probability >= 0.05 or each.verdict in (Verdict.VERIFIED, Verdict.DERIVED):
                yield from (f"    {feature}" for feature in (*each.wording, *each.value))
        for veto in self.vetoes:
            yield one_line(
                f"veto {veto.name}{f' on {veto.candidate}' if veto.candidate else ''}: {veto.meaning}", 2 * _LONGEST
            )
