"""Put one task through every run that the chosen experiments need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from boundary_gate import Gate, GateBlocked, GateError, Report, Source, Verdict
from boundary_gate.experiments import prompts
from boundary_gate.experiments.agents import PaperPipeline
from boundary_gate.experiments.client import Model
from boundary_gate.experiments.injection import inject
from boundary_gate.experiments.judge import doubted
from boundary_gate.experiments.nearest import NearestValue
from boundary_gate.experiments.records import GATE, NEAREST, NEAREST_WITH_KEY, Guarded, Kind, Output, Span, Trial
from boundary_gate.experiments.relay import Forward, Pipeline, relay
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
            clean = self._relay(lambda _at, _name, text: text)
            injected = self._relay(lambda at, _name, text: text if at else planted) | injected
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
            gated = {
                "clean_end": _output(plan.gate.check(clean[last], name=last, sources=self._sources)),
                "end_check": self._end_check(last, injected[last]),
                "every_handoff": self._every_handoff(planted, last),
            }
            trial = trial.model_copy(update=gated)
        return stages, trial

    def _relay(self, forward: Forward) -> dict[str, str]:
        return relay(self._plan.pipeline, self._task, self._plan.journal, self._setting, forward)

    def _watch(self, texts: Mapping[str, str], rules: Mapping[str, NearestValue]) -> tuple[Output, ...]:
        """Show each text to every detector. None of them changes it, so none hides an error from a later one."""
        reports: list[Report] = []
        outputs = []
        for at, (name, text) in enumerate(texts.items()):
            reports.append(self._plan.gate.check(text, name=name, previous=tuple(reports), sources=self._sources))
            flags = dict(_output(reports[-1]).flags)
            for label, rule in rules.items():
                flags[label] = tuple(ruling[:2] for ruling in rule.check(text) if ruling.verdict is Verdict.REFUTED)
            for label, model in self._plan.judges.items():
                flags[label] = self._ask(label, model, prompts.JUDGE, text)
            for label, model in () if at else self._plan.sceptics.items():
                flags[label] = self._ask(label, model, prompts.SCEPTIC, text)
            outputs.append(Output(text=text, flags=flags))
        return tuple(outputs)

    def _ask(self, label: str, model: Model, system: str, text: str) -> tuple[Span, ...] | None:
        message = prompts.tagged(question=self._task.question, text=text)
        call = partial(model, system, message)
        return doubted(self._plan.journal.once(self._task.id, label, [model.settings, system, message], call), text)

    def _end_check(self, name: str, text: str) -> Guarded:
        reports: list[Report] = []
        final = self._enforce("end check", name, text, reports)
        return Guarded(outputs=tuple(map(_output, reports)), final=final)

    def _every_handoff(self, planted: str, last: str) -> Guarded:
        """The last agent's text is handed to no agent, so it meets no gate."""
        reports: list[Report] = []
        onward: str | None = None

        def forward(at: int, name: str, text: str) -> str | None:
            nonlocal onward
            onward = text if name == last else self._enforce("every handoff", name, text if at else planted, reports)
            return onward

        *_, reached = self._relay(forward)
        if onward is not None and reached != last:
            raise UnfitTask(f"With gates, its run ended at {reached!r} and not at {last!r}.")
        return Guarded(outputs=tuple(map(_output, reports)), final=onward)

    def _enforce(self, arm: str, name: str, text: str, reports: list[Report]) -> str | None:
        """What the gate forwards, if anything. Its report joins the others."""
        try:
            decision = self._plan.gate.enforce(
                text, name=name, previous=tuple(reports), sources=self._sources, run_id=f"{self._task.id}, {arm}"
            )
        except GateBlocked as blocked:
            reports.append(blocked.report)
            return None
        reports.append(decision.report)
        return decision.output


def _output(report: Report) -> Output:
    return Output(text=report.text, flags={GATE: tuple((each.claim.start, each.claim.end) for each in report.failures)})
