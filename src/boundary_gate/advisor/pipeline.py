"""A pipeline's shape: the places for a gate, and the steps of one run with its loops unrolled."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from boundary_gate.advisor.graph import back_edges, in_order, reachable, successors
from boundary_gate.advisor.stage import Stage
from boundary_gate.model.errors import SettingError

Edge = tuple[str, str]
_LEAST_ROUNDS = 2


class Turn(NamedTuple):
    """One text of one agent. An agent in a loop writes one in each round."""

    agent: str
    round: int = 0


class Place(NamedTuple):
    """Where one gate can go."""

    author: str
    readers: tuple[str, ...]


class Step(NamedTuple):
    """A text passing a place."""

    place: int
    source: Turn
    targets: frozenset[Turn]


class Pipeline:
    """Agents and the handoffs between them."""

    def __init__(
        self,
        edges: Sequence[Edge],
        stages: Iterable[Stage] = (),
        *,
        final: Collection[str] = (),
        rounds: int | None = None,
        per_agent: bool = False,
    ) -> None:
        named = list(dict.fromkeys(name for edge in edges for name in edge))
        onward = successors(edges)
        self._after = after = {name: reachable([name], onward) for name in named}
        self.starts: list[str] = []
        """The agents with no input, and the first of each loop that has none."""
        for name in named:
            has_input = any(name in after[other] and other not in after[name] for other in named)
            if not has_input and not any(name in after[start] for start in self.starts):
                self.starts.append(name)
        self._back = back_edges(self.starts, onward)
        self.names = in_order(named, [edge for edge in edges if edge not in self._back])
        given = {stage.name: stage for stage in stages}
        self.stages = {name: given.get(name) or Stage(name) for name in self.names}

        position = {name: at for at, name in enumerate(self.names)}
        self._edges = sorted(edges, key=lambda edge: (position[edge[0]], position[edge[1]]))
        self._looping = {source for source, target in edges if source in after[target]}
        self.places = (
            [Place(author, tuple(readers)) for author, readers in successors(self._edges).items()]
            if per_agent
            else [Place(author, (reader,)) for author, reader in self._edges]
        )
        self.final = [name for name in self.names if name in final or self._ends(name, final)]
        self.is_chain = self._edges == list(pairwise(self.names)) and self.final == self.names[-1:]

        self.rounds = rounds or _LEAST_ROUNDS
        while True:  # a loop within a loop needs more rounds for every agent to be heard
            links, self.final_turns = self._unrolled()
            turns = {turn for link in links for turn in link} | self.final_turns
            unheard = [name for name in self.names if name not in {turn.agent for turn in turns}]
            if not unheard:
                break
            if rounds:
                raise SettingError(
                    f"With rounds={rounds}, nothing that {unheard[0]!r} writes reaches a final agent. Give more rounds."
                )
            self.rounds += 1
        self.turns = {name: sorted(turn for turn in turns if turn.agent == name) for name in self.names}
        self.steps = self._steps(links)
        """Each after all the steps into its source."""

    @property
    def has_loop(self) -> bool:
        return bool(self._back)

    @property
    def last_place(self) -> int:
        """The last handoff to a final agent."""
        return max((step.place for step in self.steps if step.targets & self.final_turns), default=0)

    def entries(self) -> dict[Turn, float]:
        """The share of all errors that enters at each turn."""
        weights = {
            turn: stage.error_rate / len(self.turns[name])
            for name, stage in self.stages.items()
            if stage.error_rate
            for turn in self.turns[name]
        } or {self.turns[name][0]: 1.0 for name in self.names if name in self.starts}
        total = sum(weights.values())
        return {turn: weight / total for turn, weight in weights.items()}

    def steps_from(self, entry: Turn) -> list[Step]:
        """The steps that an error can take."""
        reached, steps = {entry}, []
        for step in self.steps:
            if step.source in reached:
                reached |= step.targets
                steps.append(step)
        return steps

    def _ends(self, name: str, final: Collection[str]) -> bool:
        """It has no output, or closes a loop that has neither a way out nor a final agent of the user's."""
        if any(source == name and (source, target) not in self._back for source, target in self._edges):
            return False
        return all(name in self._after[other] and other not in final for other in self._after[name])

    def _last_turn(self, name: str) -> Turn:
        return Turn(name, self.rounds - 1 if name in self._looping else 0)

    def _unrolled(self) -> tuple[list[tuple[Turn, Turn]], frozenset[Turn]]:
        """The handoffs of a run that lead to a final text, and those texts. Only a loop's last round leaves it."""
        links = []
        for source, target in self._edges:
            if source in self._after[target]:
                ahead = (source, target) in self._back
                links += [(Turn(source, at), Turn(target, at + ahead)) for at in range(self.rounds - ahead)]
            else:
                links.append((self._last_turn(source), Turn(target)))
        run = reachable(map(Turn, self.starts), successors(links))
        last = frozenset(map(self._last_turn, self.final)) & run
        heard = reachable(last, successors((target, source) for source, target in links))
        return [(source, target) for source, target in links if source in run and target in heard], last

    def _steps(self, links: Sequence[tuple[Turn, Turn]]) -> list[Step]:
        """Depth first, so that few texts are under way at once, which keeps the exact calculation small."""
        place_of = {(place.author, reader): at for at, place in enumerate(self.places) for reader in place.readers}
        targets: dict[tuple[int, Turn], set[Turn]] = defaultdict(set)
        for source, target in links:
            targets[place_of[source.agent, target.agent], source].add(target)
        leaving: dict[Turn, list[Step]] = defaultdict(list)
        for (place, source), readers in targets.items():
            leaving[source].append(Step(place, source, frozenset(readers)))
        inputs = Counter(target for _, target in links)
        waiting = [step for name in self.starts[::-1] for step in leaving[Turn(name)][::-1]]
        steps = []
        while waiting:
            steps.append(waiting.pop())
            for target in sorted(steps[-1].targets):
                inputs[target] -= 1
                if not inputs[target]:
                    waiting += leaving[target][::-1]
        return steps
