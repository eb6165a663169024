"""The results of the queries that some figures ask for, kept for the later handoffs of a run."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import exp, inf
from typing import NamedTuple, TypeAlias

from boundary_gate.engine.candidates.rows.asking import Asking, askings
from boundary_gate.engine.candidates.rows.conditions import NAMED, Condition
from boundary_gate.engine.candidates.rows.frame import Frame
from boundary_gate.engine.candidates.rows.neighbours import Neighbours, Planned
from boundary_gate.engine.candidates.rows.operations import Operation
from boundary_gate.engine.candidates.rows.placing import Results
from boundary_gate.engine.candidates.rows.planner import WITHIN, Plan, Planner
from boundary_gate.engine.candidates.rows.results import Cell, Result, work_out
from boundary_gate.engine.candidates.rows.selections import Selection
from boundary_gate.engine.candidates.rows.totals import Totals, has_totals
from boundary_gate.engine.query import Synonyms
from boundary_gate.engine.vocabulary import Vocabulary
from boundary_gate.language.claims.figure import Figure

_MOST_PLANS = 16  # of one figure
_FEW_PLANS, _PLAIN_FIT = 6, 0.1  # plain queries fill a shorter list, behind any that the wording asks for
_FEW_FRAMES = 4  # among more, a figure must have a word of a frame to ask anything of it
_AS_WORDED = 0.7  # and, for a report's table, this share of the most that it has of any
_MOST_VALUES = 40  # of a column whose groups have standing totals
_HANDOFFS_KEPT, _RESULTS_KEPT = 16, 2000


class Fit(NamedTuple):
    """A cell or a result that a figure's wording asks for."""

    document: int
    found: Cell | Result
    fit: float
    """1 for the figure's best plan, and less for each worse one. 0 for one that only equals the figure."""
    score: float = 0.0
    """How much of the wording its plan accounts for. Where the right query is missing, the best one scores low."""


_Fits: TypeAlias = list[list[Fit]]


class Asker:
    """Asks figures' queries of some frames. Each handoff is planned by itself, so what is kept changes no answer."""

    def __init__(self, frames: dict[Frame, int], vocabulary: Vocabulary) -> None:
        """`frames` gives the number of each one's document."""
        self.frames, self._vocabulary = frames, vocabulary
        self._totals = {frame: Totals(frame) for frame in frames if has_totals(frame)}
        self._handoffs: dict[object, _Fits] = {}
        self._results: dict[object, Cell | Result | None] = {}

    def ask(self, figures: Sequence[Figure], synonyms: Synonyms) -> Iterator[tuple[Figure, list[Fit]]]:
        for handoff in _handoffs(figures):
            # A text is read anew as an earlier handoff, when only its figures' periods may differ.
            first = handoff[0]
            dated = tuple((each.start, each.when, each.dating, each.periods) for each in handoff)
            key = first.shown.original if first.shown else tuple(handoff), dated, synonyms
            if (fits := self._handoffs.get(key)) is None:
                if len(self._handoffs) >= _HANDOFFS_KEPT:
                    self._handoffs.clear()
                fits = self._handoffs[key] = self._fits(list(askings(handoff, synonyms, self._vocabulary)))
            yield from zip(handoff, fits, strict=True)

    def _fits(self, handoff: Sequence[Asking]) -> _Fits:
        planners: dict[Frame, Planner] = {}
        chosen, plains = [], []
        frames = [self._frames_for(asking) for asking in handoff]
        equal = [self._equal(asking.figure, each) for asking, each in zip(handoff, frames, strict=True)]
        neighbours = Neighbours([asking.figure for asking in handoff])
        for asking, asked, hinted in zip(handoff, frames, neighbours.hints(equal), strict=True):
            plans: list[Plan] = []
            best = -inf
            for frame in asked:
                if frame not in planners:
                    planners[frame] = Planner(frame, handoff)
                found = planners[frame].plans(asking, best, *hinted)
                best = max([best, *(plan.score for plan in found)])
                plans += found
            chosen.append(self._best(plans))
            few = asked[:_FEW_FRAMES] if len(chosen[-1]) < _FEW_PLANS else ()
            plains.append([plan for frame in few for plan in planners[frame].plain_plans(asking)])
        planned = [[Planned(plan, _value(result)) for plan, result in each] for each in chosen]
        fits = []
        for each, scores, plain, own in zip(chosen, neighbours.reranked(planned), plains, equal, strict=True):
            listed = self._listed([result for _, result in each], scores)
            self._add(listed, sorted(plain, key=lambda plan: -plan.score), _PLAIN_FIT, _FEW_PLANS)
            self._add(listed, own, 0.0, len(listed) + len(own))
            fits.append(listed)
        return fits

    def _equal(self, figure: Figure, frames: list[Frame]) -> list[Plan]:
        totals = [self._totals[frame] for frame in frames if frame in self._totals][:_FEW_FRAMES]
        return [plan for each in totals for plan in each.equal_to(figure) if self._result(plan)]

    def _add(self, fits: list[Fit], plans: list[Plan], fit: float, most: int) -> None:
        listed = {each.found.query for each in fits if isinstance(each.found, Result)}
        for plan in plans[: 2 * most]:
            if len(fits) < most and isinstance(result := self._result(plan), Result) and result.query not in listed:
                fits.append(Fit(self.frames[plan.frame], result, fit))

    def _frames_for(self, asking: Asking) -> list[Frame]:
        if len(self.frames) <= _FEW_FRAMES:
            return list(self.frames)
        said = {word: nearness for word, nearness in asking.near.items() if nearness > NAMED}
        shared = {frame: sum(said[word] for word in sorted(said.keys() & frame.vocabulary)) for frame in self.frames}
        least = max(_AS_WORDED * max(shared.values()), NAMED)
        found = (it for it in shared if shared[it] >= (NAMED if it.records else least) or it.add_row)
        return sorted(found, key=lambda frame: -shared[frame])

    def _best(self, plans: list[Plan]) -> list[tuple[Plan, Cell | Result]]:
        found: list[tuple[Plan, Cell | Result]] = []
        best = None
        for plan in sorted(plans, key=lambda plan: -plan.score):
            is_spare = best is not None and (len(found) >= _MOST_PLANS or plan.score < best - WITHIN)
            if (not is_spare or plan.is_whole) and (result := self._result(plan)):
                best = plan.score if best is None else best
                found.append((plan, result))
        return found

    def _listed(self, results: list[Cell | Result], scores: list[float]) -> list[Fit]:
        found, best = [], max(scores, default=0.0)
        for result, score in sorted(zip(results, scores, strict=True), key=lambda pair: -pair[1]):
            alike = (result, result.printed) if isinstance(result, Result) else (result,)
            found += [Fit(self.frames[result.frame], each, exp(2 * (score - best)), score) for each in alike if each]
        return found

    def _result(self, plan: Plan) -> Cell | Result | None:
        frame, selection, (name, measure, weight, distinct) = plan.frame, plan.selection, plan.operation
        said = tuple((each.selection, each.text, each.words) for each in selection.conditions)
        key = frame, name, measure, weight, distinct, said, hash(selection.rows)
        try:
            return self._results[key]
        except KeyError:
            if len(self._results) >= _RESULTS_KEPT:
                self._results.clear()
            return self._results.setdefault(key, work_out(plan))


def _value(found: Cell | Result) -> float:
    return found.profile.value if isinstance(found, Result) else float(found.measure.values[found.row])


def _handoffs(figures: Sequence[Figure]) -> Iterator[list[Figure]]:
    """The figures of each text. The same text twice running is two handoffs."""
    for _, alike in groupby(figures, lambda figure: figure.shown and figure.shown.original):
        handoff: dict[int, Figure] = {}
        for figure in alike:
            if figure.start in handoff:
                yield list(handoff.values())
                handoff = {}
            handoff[figure.start] = figure
        yield list(handoff.values())


def add_standing(frame: Frame, results: Results) -> None:
    """All that a long report gets: the totals that a table does not print, and the means of its periods or records."""
    if frame.partial or frame.size < len(frame.counted):
        return
    selections = [Selection((), frame.all_rows, frame.size, 0.0)]
    for group in frame.groups:
        for value in range(len(group.values)) if 1 < len(group.values) <= _MOST_VALUES and not group.is_unique else ():
            rows = group.rows_of(value)
            condition = Condition("named", group.values[value], group.words_of(value), rows, 0.0)
            selections.append(Selection((condition,), rows, rows.bit_count(), 0.0))
    for selection in selections:
        for measure in (each for each in frame.measures if each.pools):
            for name in ["mean"] * bool(frame.records or frame.dates) + ["sum"] * measure.adds_up:
                if found := work_out(Plan(frame, selection, Operation(name, measure), 0.0)):
                    results.number_of(found)
