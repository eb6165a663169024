"""Put one task through every run that the chosen experiments need."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from boundary_gate import Action, Gate, GateBlocked, GateError, Report, Source, Verdict
from boundary_gate.experiments import prompts
from boundary_gate.experiments.agents import PaperPipeline
from boundary_gate.experiments.client import Model
from boundary_gate.experiments.injection import inject
from boundary_gate.experiments.judge import doubted, score
from boundary_gate.experiments.nearest import NearestValue
from boundary_gate.experiments.records import (
    CLEAN,
    END_ACTS,
    EVERY,
    GATE,
    NEAREST,
    NEAREST_WITH_KEY,
    NO_GATE,
    Guarded,
    Kind,
    Output,
    Trial,
)
from boundary_gate.experiments.relay import Forward, Pipeline, Rewrite, relay
from boundary_gate.experiments.storage import Journal
from boundary_gate.experiments.tasks import Task


class UnfitTask(GateError):
    """Nothing can be measured on this task."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What is the same for every task."""

    pipeline: Pipeline
    gate: Gate
    judges: Mapping[str, Model]
    sceptics: Mapping[str, Model]
    experiments: Sequence[int]
    kinds: Sequence[Kind]
    seed: int
    journal: Journal

    @property
    def name(self) -> str:
        return str(getattr(self.pipeline, "__name__", type(self.pipeline).__name__))


class TaskRuns:
    """The runs of one task. They share the first agent's text and the errors in it, so that they can be paired."""

    def __init__(self, plan: Plan, task: Task, sources: Sequence[Source]) -> None:
        self._plan, self._task, self._sources = plan, task, sources
        self._setting = [
            *(plan.name, plan.pipeline._settings if isinstance(plan.pipeline, PaperPipeline) else None),
            *(task.question, task.context, [source.sha256 for source in sources]),
        ]

    def run(self) -> tuple[tuple[str, ...], Trial]:
        """The names of the stages, and the record."""
        plan = self._plan
        clean = self._relay(lambda *_: None)
        ((first, draft),) = clean.items()
        facts = [fact for source in self._sources for fact in source.facts()]
        planted, injections = inject(draft, facts, plan.kinds, f"{plan.seed}:{self._task.id}")
        if not injections:
            raise UnfitTask(f"The text of {first!r} has no figure that can take an error of the chosen kinds.")
        injected = {first: planted}
        if set(plan.experiments) != {2}:
            clean = self._relay(lambda _at, _name, text, _rewrite: text)
            injected = self._relay(lambda at, _name, text, _rewrite: text if at else planted) | injected
        stages = tuple(clean)
        if len(stages) < 2 and set(plan.experiments) != {2}:
            raise UnfitTask(f"The pipeline ended after {first!r}, so there is no handoff to measure.")
        if tuple(injected) != stages:
            raise UnfitTask(f"Its stages were {list(stages)} without errors, and {list(injected)} with them.")

        rules = {}
        if 1 in plan.experiments:
            key = [self._task.answer or self._task.context, draft]
            rules = {NEAREST: NearestValue(self._sources), NEAREST_WITH_KEY: NearestValue(key)}
        trial = Trial(
            task=self._task.id,
            injections=injections,
            clean=self._watch(clean, rules),
            injected=self._watch(injected, rules),
        )
        if 3 in plan.experiments:
            last = stages[-1]
            end_check = self._guarded("end check", planted, last, [last])
            # The last agent's text is handed to no agent.
            every = self._guarded("every handoff", planted, last, set(stages[:-1]))
            finals = {CLEAN: clean[last], NO_GATE: injected[last], END_ACTS: end_check.final, EVERY: every.final}
            gated = {
                "clean_end": _output(plan.gate.check(clean[last], name=last, sources=self._sources)),
                "end_check": end_check,
                "every_handoff": every,
                "consistency": self._scores(finals),
            }
            trial = trial.model_copy(update=gated)
        return stages, trial

    def _relay(self, forward: Forward) -> dict[str, str]:
        plan = self._plan
        retries = 3 in plan.experiments and plan.gate.on_fail == "retry" and plan.gate.max_retries > 0
        return relay(plan.pipeline, self._task, plan.journal, self._setting, forward, retries=retries)

    def _watch(self, texts: Mapping[str, str], rules: Mapping[str, NearestValue]) -> tuple[Output, ...]:
        """Show each text to every detector. None of them changes it, so none hides an error from a later one."""
        reports: list[Report] = []
        outputs = []
        for at, (name, text) in enumerate(texts.items()):
            reports.append(self._plan.gate.check(text, name=name, previous=tuple(reports), sources=self._sources))
            flags = dict(_output(reports[-1]).flags)
            for label, rule in rules.items():
                flags[label] = tuple(ruling[:2] for ruling in rule.check(text) if ruling.verdict is Verdict.REFUTED)
            for label, model in self._plan.judges.items() if 1 in self._plan.experiments else ():
                flags[label] = doubted(self._ask(label, model, prompts.JUDGE, text), text)
            for label, model in () if at else self._plan.sceptics.items():
                flags[label] = doubted(self._ask(label, model, prompts.SCEPTIC, text), text)
            outputs.append(Output(text=text, flags=flags))
        return tuple(outputs)

    def _ask(self, label: str, model: Model, system: str, text: str) -> str:
        message = prompts.tagged(question=self._task.question, text=text)
        call = partial(model, system, message)
        return self._plan.journal.once(self._task.id, label, [model.settings, system, message], call)

    def _scores(self, finals: Mapping[str, str | None]) -> dict[str, float | None]:
        """The judge is not told which run a text is from, and reads the same text only once."""
        return {
            run: score(self._ask(label, model, prompts.CONSISTENCY, text))
            for label, model in self._plan.judges.items()
            for run, text in finals.items()
            if text is not None
        }

    def _guarded(self, arm: str, planted: str, last: str, gated: Collection[str]) -> Guarded:
        """A run with the errors, in which the gate acts on the texts of some stages."""
        checked: list[Report] = []
        forwarded: list[Report] = []
        onward: str | None = None
        retries = 0

        def enforce(name: str, text: str, rewrite: Rewrite) -> str | None:
            nonlocal retries
            labels: dict[str, Any] = {"name": name, "run_id": f"{self._task.id}, {arm}", "sources": self._sources}
            attempt = 0
            while True:
                try:
                    decision = self._plan.gate.enforce(text, previous=tuple(forwarded), attempt=attempt, **labels)
                except GateBlocked as blocked:
                    checked.append(blocked.report)
                    return None
                checked.append(decision.report)
                if decision.action is not Action.RETRY:
                    forwarded.append(decision.report)
                    return decision.output
                attempt, retries = attempt + 1, retries + 1
                # The draft goes along, since an agent has never seen the errors that were planted in its text.
                text = rewrite("\n\n".join([prompts.RETRY, prompts.tagged(draft=text), decision.feedback]))

        def forward(at: int, name: str, text: str, rewrite: Rewrite) -> str | None:
            nonlocal onward
            text = text if at else planted
            onward = enforce(name, text, rewrite) if name in gated else text
            return onward

        *_, reached = self._relay(forward)
        if onward is not None and reached != last:
            raise UnfitTask(f"With gates, its run ended at {reached!r} and not at {last!r}.")
        return Guarded(outputs=tuple(map(_output, checked)), final=onward, retries=retries)


def _output(report: Report) -> Output:
    return Output(text=report.text, flags={GATE: tuple((each.claim.start, each.claim.end) for each in report.failures)})
