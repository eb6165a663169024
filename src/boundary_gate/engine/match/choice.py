"""The one fact whose value a correction should have."""

from collections import Counter

from boundary_gate.engine.match.comparison import Comparison, Rival
from boundary_gate.engine.match.scope import in_main_statement
from boundary_gate.engine.match.values import distance
from boundary_gate.engine.match.wording import CLOSE
from boundary_gate.sources.facts.calendar import Timing


def clear_choice(comparison: Comparison) -> Rival | None:
    """That fact, if the best facts leave no doubt."""
    best = comparison.best
    top = best[0]
    if _has_close_runner_up(comparison) or _note_has_item_alone(comparison):
        return None
    if top.candidate.source.is_short:
        best = [r for r in best if r.rank >= top.rank - 0.015]
    elif top.series.primary:
        best = [r for r in best if r.candidate.fit.asked >= top.candidate.fit.asked - 0.04]
        main = in_main_statement([r.candidate for r in best])
        best = [r for r in best if r.candidate in main]
    values = [abs(comparison.target(r)[0]) for r in best]
    step = max(comparison.figure.quantity.step, *(2 * comparison.target(r)[1] for r in best))
    if max(values) - min(values) <= step:
        return min(best, key=lambda r: r.candidate.entry.amount.slack)
    if len({r.candidate.entry.when.year if r.candidate.entry.when else None for r in best}) > 1:
        return None
    # A filing repeats its real figure in many tables; a look-alike row stands in one.
    votes = Counter(abs(comparison.target(r)[0]) for r in comparison.tied if r.timing == top.timing)
    first, second = sorted(set(values), key=lambda value: (-votes[value], value))[:2]
    one_table = len({r.series.group for r, value in zip(best, values, strict=True) if value in (first, second)}) == 1
    outvotes = votes[first] >= 2 * votes[second] and not (one_table and top.series.primary)
    return best[values.index(first)] if outvotes else None


def _has_close_runner_up(comparison: Comparison) -> bool:
    """Whether a loosely worded fact only just fits better than one with another value."""
    best = comparison.best
    top = best[0]
    if not top.series.prose and top.words >= CLOSE:
        return False
    timely = (r for r in comparison.rivals if r not in best and r.timing >= Timing.UNKNOWN)
    runner_up = next((r for r in timely if r.candidate.entry.value != top.candidate.entry.value), None)
    return runner_up is not None and top.rank - runner_up.rank < 0.08


def _note_has_item_alone(comparison: Comparison) -> bool:
    """Whether the statement's row is for more than the item, and a row with just its name is nearer the figure."""
    top, quantity = comparison.best[0], comparison.figure.quantity
    gap = distance(quantity, comparison.target(top)[0])
    plainer = (r for r in comparison.tied if top.series.stands_for and r.words > top.words)
    return any(distance(quantity, comparison.target(r)[0]) < gap for r in plainer)
