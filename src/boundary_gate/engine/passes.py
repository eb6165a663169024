"""Score some figures together: link them to facts, then rank all their candidates, then weigh their values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from boundary_gate.engine.arrays import Array, Features, chosen, fill, stack, widened
from boundary_gate.engine.candidates.mentions import Said, mentions_in, run_table
from boundary_gate.engine.candidates.operands import OF_OPERANDS, Operands, distinct, operand_quality, where_told
from boundary_gate.engine.candidates.pairs import Pairs
from boundary_gate.engine.candidates.programs import Programs, find_programs
from boundary_gate.engine.candidates.shortlist import shortlist
from boundary_gate.engine.features.context import context_features, relations
from boundary_gate.engine.features.figure import figure_features
from boundary_gate.engine.features.programs import program_rows
from boundary_gate.engine.features.retelling import mention_features
from boundary_gate.engine.features.rivalry import Candidates
from boundary_gate.engine.matching import Matches, match
from boundary_gate.engine.order import settling_order
from boundary_gate.engine.owners import owners
from boundary_gate.engine.profile import Profile
from boundary_gate.engine.query import Query
from boundary_gate.engine.scorer import NONE, Batch, Network, Rows, log_shares, logits_of
from boundary_gate.engine.sources import Sources
from boundary_gate.engine.vetoes import OTHER_PERIOD
from boundary_gate.engine.wording import Place

_LINKED = 0.7  # how likely a figure must be to be about a fact, to stand in its place
_WORTH_COMPUTING = 0.02  # how likely a figure must be to be computed, for programs to be tried
_OF_FIRST_PASS = ("linked", "linked_to_none", "linked_to_program", "linked_to_same_value")
_OF_DIGITS = ("digits_written", "is_small_count")
LATEST, OLDER = 60, 15
"""How many of the run's latest figures are candidates, and how many wrong ones from before them."""
_RETOLD, _RETOLD_BY_VALUE = 8, 4


class Passes:
    """The arrays of some figures, from the first pass to the candidates of the second."""

    def __init__(self, query: Query, sources: Sources, earlier: Sequence[Said], hidden: Array | None = None) -> None:
        """`hidden` are facts to leave out, with which training shows what a missing one looks like."""
        self.query, self.sources, self.earlier = query, sources, _worth_recalling(earlier)
        names, matrix, hints = figure_features(query.figures)
        self.figures = Rows(names, matrix, np.arange(query.size))
        self.owners = owners(query, sources)
        cited = [said.fact for said in self.earlier if said.fact is not None]
        self.listed = listed = shortlist(query, sources, cited, hidden, hints)
        scores = np.where(listed.by_wording, listed.score, -np.inf)
        self.facts = facts = match(query, sources.table, listed.ids, self.owners, scores=scores)
        facts.features |= listed.features
        self.stated = (listed.by_wording | listed.by_value) & (facts.veto == 0)
        self.said = [
            Said(*each, each[0].when) for each in zip(query.figures, query.profiles, query.wordings, strict=True)
        ]
        self._blind, self._values = (stack(each, listed.ids.shape) for each in (facts.features, facts.values))

    def first_batch(self) -> Batch:
        matrix = np.hstack([self._blind[self.stated], self._values[self.stated]])
        return {
            NONE: self.figures,
            "computed": Rows(
                list(_OF_DIGITS),
                self._values[:, 0, [list(self.facts.values).index(name) for name in _OF_DIGITS]],
                self.figures.owner,
            ),
            "fact": Rows([*self.facts.features, *self.facts.values], matrix, self.stated.nonzero()[0]),
        }

    def link(self, network: Network) -> None:
        """The first pass: which fact, if any, each figure is about, and whether it may be computed."""
        batch, rows, self._first = self.first_batch(), self.query.rows, network
        share = np.zeros(self.stated.shape)
        shares = log_shares(logits_of(network, batch), batch)
        share[self.stated] = np.exp(shares["fact"])
        self._first_shares = np.pad(np.log(share + 1e-5) / 4, ((0, 0), (0, 1)), constant_values=-3)
        holding = (share * self.facts.values["holds"]).sum(1)
        self._first_totals = (
            np.log(np.column_stack([np.exp(shares[NONE]), np.exp(shares["computed"]), holding]) + 1e-5) / 4
        )
        self._unfound = (1 - holding - np.exp(shares["computed"])).clip(0, 1)
        self._misstated = (share.sum(1) - holding).clip(0, 1)
        self.may_be_computed = np.exp(shares["computed"]) >= _WORTH_COMPUTING
        best = share.argmax(1)[:, None]
        target = np.abs(self.facts.facts.value / self.facts.worth)
        alike = np.isclose(target, target[rows, best], rtol=1e-3) | (
            self.facts.values["holds"] & self.facts.values["holds"][rows, best]
        )
        self._sure, self._best = (share * alike).sum(1), self.facts.ids[rows, best][:, 0]
        self._agrees = self.facts.values["holds"][rows, best][:, 0]
        for said, sure, fact, agrees in zip(
            self.said, self._sure, self._best.tolist(), self._agrees.tolist(), strict=True
        ):
            said.fact, said.agrees = (fact, agrees) if sure >= _LINKED else (None, False)
        self.order = settling_order(self.said)

    def candidates(self) -> Candidates:
        """The second pass: facts, the run's figures, measures and programs, with what linked figures say of them."""
        query, found = self.query, self.stated_candidates()
        self.programs: dict[int, Programs] = {}
        for row, operands in self.operands.items():
            figure, own = query.figures[row], self.figures.matrix[row]
            pairs = Pairs(figure, query.profiles[row], operands)
            if len((programs := find_programs(figure, query.each_digits[row], pairs, self._first, own)).a):
                self.programs[row] = programs
        if self.programs:
            rows = program_rows(query, self.programs, self._related)
            worded = ~np.concatenate([each.by_value for each in self.programs.values()])
            keys = np.column_stack([rows.target, np.zeros((len(worded), 3)), worded])
            blind_rows, value_rows = (
                Rows(list(each), stack(each, worded.shape), rows.owner) for each in (rows.features, rows.values)
            )
            self.program_numbers = np.arange(len(worded)) - np.searchsorted(rows.owner, rows.owner)
            self._add(found, "program", blind_rows, value_rows, keys)
        return found

    def stated_candidates(self) -> Candidates:
        """All but the programs, for which it chooses the operands."""
        query, run = self.query, [*self.earlier, *self.said]
        self._related = related = relations(run, query.size)
        anchors = self.sources.table.at(np.array([*(said.fact or 0 for said in self.earlier), *self._best], np.int64))
        sureness = np.array([*(said.agrees for said in self.earlier), *(self._sure * self._agrees)], np.float64)
        self.run = table = run_table(run, query.figures, self.owners.allowed, self.sources)
        usable, told = self._usable(run, len(table)), where_told(run)
        # Nothing is read from a slot that is not usable, so it holds the candidate that is quickest to match.
        ids = np.where(usable, np.arange(len(table)), np.diff(table.starts)[table.index.wording].argmin())
        local = match(query, table, ids, self.owners, against=self.facts)
        local.features |= dict.fromkeys(self.listed.features, 0)
        self.width = width = self.facts.ids.shape[1]
        self.data = np.concatenate([self.facts.facts, local.facts], axis=2)
        profile = Profile(*self.data)
        equal = local.values["significance_if_equal"] * usable * (local.veto == 0)
        repeats = np.minimum(equal[:, : len(run)] / 3, 1)
        of_mentions = mention_features(run, related, repeats, told)
        extra = {name: widened(each, 0, len(table) - len(run)) for name, each in of_mentions.items()}
        retold = repeats[:, : len(self.earlier)].max(1, initial=0)
        states = {"unfound": self._unfound, "misstated": self._misstated, "retold": retold}
        context = context_features(related, anchors, sureness, states, profile)
        context |= {name: widened(values, width, 0) for name, values in extra.items()}
        names = [*local.features, *context]
        blind, values = self._beside(self._blind, local.features, context), self._beside(self._values, local.values, {})
        self.worth = np.hstack([self.facts.worth, local.worth])
        self.veto = np.hstack([self.facts.veto, local.veto])

        retold, by_value = _retold(local, usable & (local.veto == 0), extra)
        listed, worded = np.hstack([self.stated, retold | by_value]), np.hstack([self.listed.by_wording, retold])
        owner, self.slots = listed.nonzero()
        keys = np.column_stack(
            [
                (profile.source_value / self.worth)[listed],
                *(each[listed] for each in (profile.line, profile.column, profile.group, worded)),
            ]
        )
        found = Candidates({NONE: self.figures}, {}, {})
        self.origin: dict[str, Array] = {}
        self._add(
            found, "fact", Rows(names, blind[listed], owner), Rows(list(local.values), values[listed], owner), keys
        )
        near = np.hstack([self.facts.overlap.near, local.overlap.near])
        self._choose_operands(blind, names, usable, near, np.pad(told, ((width, len(table)), (0, 0))))
        return found

    def _beside(self, of_facts: Array, of_run: Features, of_both: Features) -> Array:
        """The features of the facts and then of the run's candidates, along the last axis."""
        matrix, own = np.empty((len(of_run) + len(of_both), *self.data.shape[1:]), np.float32), len(of_run)
        matrix[:own, :, : self.width] = of_facts.transpose(2, 0, 1)
        fill(matrix[:own, :, self.width :], of_run)
        fill(matrix[own:], of_both)
        return matrix.transpose(1, 2, 0)

    def _add(self, found: Candidates, kind: str, blind: Rows, values: Rows, keys: Array) -> None:
        """A value that may or may not bear a figure out is listed twice: as right and as wrong.

        That is one whose sign differs where a side leaves its sign unsaid, and one that only lies in its range.
        """
        slots = np.minimum(self.slots, self.width) if kind == "fact" else self.width
        first = np.column_stack([self._first_shares[values.owner, slots], self._first_totals[values.owner]])
        values = Rows(
            [*values.names, *_OF_FIRST_PASS], np.hstack([values.matrix, first], dtype=np.float32), values.owner
        )
        signed = values.column("sign_differs") > values.column("sign_opposed")
        copies = 1 + (signed | (values.column("only_in_range") > 0))
        self.origin[kind] = at = np.repeat(np.arange(len(copies)), copies)
        twin = np.diff(at, prepend=-1) == 0
        found.blind[kind], found.values[kind] = blind.take(at), values.take(at)
        for each in (found.blind[kind], found.values[kind]):
            each.matrix[~np.isfinite(each.matrix)] = 0
        found.values[kind].column("holds")[twin] = 0
        found.keys[kind] = np.column_stack([keys[at, :-1], keys[at, -1] * ~twin, twin])

    def _usable(self, run: Sequence[Said], width: int) -> Array:
        """A figure builds only on those that are settled before it, so that no working goes round in a circle."""
        turn = np.full(width, -1)
        turn[len(self.earlier) + np.array(self.order)] = np.arange(len(self.order))
        mine = turn[len(self.earlier) : len(run), None]
        position = {id(said): at for at, said in enumerate(run)}
        for at, measure in enumerate(self.run.origins[len(run) :], len(run)):
            turn[at] = max((turn[position[id(said)]] for said in mentions_in(measure.tree)), default=-1)
        usable: Array = (turn < mine) & (self.run.all.value != 0)
        return usable

    def _choose_operands(self, blind: Array, names: list[str], usable: Array, near: Array, told: Array) -> None:
        query, facts = self.query, Profile(*self.data)
        features = blind[..., [names.index(name) for name in OF_OPERANDS]]
        of = dict(zip(OF_OPERANDS, np.moveaxis(features, -1, 0), strict=True))
        quality = operand_quality(of)
        # A growth rate is made of another dimension, and of an earlier year's amount.
        allowed = np.hstack([self.listed.operand, usable]) & (self.veto <= OTHER_PERIOD) & np.isfinite(facts.value)
        allowed &= self.owners.allowed[query.rows, facts.document.astype(np.int64)] | (facts.place == 0)
        allowed &= facts.in_label * facts.prose == 0  # the 4 of "Ward 4"
        # A figure is not computed from itself.
        power = np.log10(np.abs(facts.value) / query.digits.size) / 3
        allowed &= (np.abs(power - np.round(power)) > 1e-9) | (query.digits.size < 300 * query.digits.allowance)
        asked = (
            np.maximum(query.weights[..., Place.NEAR] ** 2, query.weights[..., Place.IMPLIED] * 0.6) * query.importance
        )
        asked /= np.maximum(asked.sum(1, keepdims=True), 1)
        self.operand_slots: dict[int, Array] = {}
        self.operands: dict[int, Operands] = {}
        for row in np.flatnonzero(self.may_be_computed).tolist():
            slots = distinct(Profile(*self.data[:, row]), quality[row], allowed[row])
            if len(slots) and query.figures[row].quantity.size:
                own, self.operand_slots[row] = np.arange(len(slots)), slots
                self.operands[row] = Operands(
                    self.data[:, row, slots],
                    near[row, slots] * asked[row],
                    quality[row, slots],
                    features[row, slots],
                    told[slots],
                    np.column_stack([own, own]),
                    np.full(len(own), -1),
                )

    def behind(self, row: int, slot: int) -> tuple[Any, Profile]:
        """What a figure's candidate was made from: the number of a source's, a figure of the run, or a measure."""
        return self.origin_of(row, slot), Profile._make(self.data[:, row, slot].tolist())

    def origin_of(self, row: int, slot: int) -> Any:
        return int(self.facts.ids[row, slot]) if slot < self.width else self.run.origins[slot - self.width]


def _worth_recalling(earlier: Sequence[Said]) -> list[Said]:
    """The latest figures, and before them the latest that misstate a fact, which may be built on much later."""
    older = [said for said in earlier[-20 * LATEST : -LATEST] if said.fact is not None and not said.agrees]
    return [*older[-OLDER:], *earlier[-LATEST:]]


def _retold(local: Matches, usable: Array, of_mentions: Features) -> tuple[Array, Array]:
    """The run's figures and the measures that are listed for their wording, and those listed for their value."""
    of = local.features | of_mentions
    score = (
        of["mention_likeness"]
        + of["recall_near_in_near"]
        + of["recall_label_in_near"]
        + 0.4 * of["period_same"]
        + 0.3 * of["dimension_same"]
        - 0.8 * of["orders_apart"]
        + 0.5 * of["mention_near_retold_in_sentence"]
    )
    score = np.where(usable, score + 0.5 * of["item_same"], -np.inf)
    worded = chosen(score, _RETOLD)
    agreeing = usable & ~worded & (local.values["significance_if_equal"] > 0)
    return worded, chosen(np.where(agreeing, score, -np.inf), _RETOLD_BY_VALUE)
