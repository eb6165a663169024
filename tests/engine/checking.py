"""State what a check should find by marking the figures in a text: «figure|verdict» or «figure|verdict|correction».

A correction of "none" means that there must be none. Figures with no mark may get any verdict. A "?" after the
verdict marks a known miss: the model is not sure enough, and may give no verdict or no correction, but never another.
A "?" after the correction allows only that to be left out.
"""

import re

from boundary_gate import Gate, Source
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.sources import Sources
from boundary_gate.language.claims import read_figures

_MARK = re.compile(r"«([^|»]+)\|([^|»]+)(?:\|([^»]+))?»")
_EITHER = {
    "true": {"verified", "derived"},
    "false": {"refuted", "tainted"},
    "not true": {"refuted", "tainted", "unverified"},
    "not false": {"verified", "derived", "unverified"},
}


def plain(marked):
    return _MARK.sub(r"\1", marked)


def expect(gate, marked, **options):
    """Check the text, hold each marked figure to its mark, and return the report."""
    report = gate.check(plain(marked), **options)
    for mark in _MARK.finditer(marked):
        figure, verdict, correction = mark.groups()
        start = len(plain(marked[: mark.start()]))
        found = [f for f in report.findings if f.claim.start < start + len(figure) and start < f.claim.end]
        assert len(found) == 1, f"{figure} has {len(found)} findings"
        (finding,) = found
        said = f"{figure} is {finding.verdict} [{finding.rule}], fixed as {finding.correction}: {finding.reason}"
        may_abstain, verdict = verdict.endswith("?"), verdict.rstrip("?")
        assert finding.verdict in _EITHER.get(verdict, {verdict}) | ({"unverified"} if may_abstain else set()), said
        if correction and (finding.correction or not (may_abstain or correction.endswith("?"))):
            assert (finding.correction or "none") == correction.rstrip("?"), said
    return report


def gate_on(text, **options):
    return Gate(Source.from_text(text, **options))


def asked(data, text, **options):
    """The value of each query that the text's last figure asks for, by its formula, best fit first."""
    read = Source.from_text if isinstance(data, str) else Source.from_data
    source = data if isinstance(data, Source) else read(data, **options)
    figures = read_figures(text)[0]
    sources = Sources(source._indexes).for_figures(figures)
    fit, table = sources.fit(figures[-1:])[0], sources.table
    found = sorted(fit.nonzero()[0], key=lambda at: -fit[at])
    return {
        table.origins[at].formula.replace('"', ""): round(float(table.all.value[at]), 2)
        for at in found
        if isinstance(table.origins[at], Aggregate)
    }
