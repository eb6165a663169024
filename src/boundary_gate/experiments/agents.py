"""The paper's four agents, as a LangGraph graph."""

import math
from collections import Counter
from functools import partial
from typing import Any, TypedDict

from boundary_gate import GateError, SettingError, Source
from boundary_gate.experiments import prompts
from boundary_gate.experiments.client import Model
from boundary_gate.experiments.figures import words
from boundary_gate.experiments.relay import Handoff
from boundary_gate.experiments.tasks import Task

_EXCERPT_FACTS = 60
# Each agent's prompt, what it reads and what it writes. Only the researcher reads the source.
_AGENTS = {
    "researcher": (prompts.RESEARCHER, ("source",), "research"),
    "analyst": (prompts.ANALYST, ("research",), "analysis"),
    "writer": (prompts.WRITER, ("analysis",), "report"),
    "reviewer": (prompts.REVIEWER, ("analysis", "report"), "review"),
}


class _State(TypedDict):
    handoff: Handoff
    question: str
    texts: dict[str, str]


class PaperPipeline:
    """Researcher, analyst, writer and reviewer, all played by one model. Needs the `langgraph` extra."""

    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            raise SettingError(f"PaperPipeline takes a Model, not {type(model).__name__}.")
        try:
            from langgraph.graph import START, StateGraph
        except ImportError as error:
            raise GateError(
                'The paper\'s agents need LangGraph. Run pip install ".[langgraph]" in the boundary-gate folder, '
                "or pip install langgraph."
            ) from error
        self._model = model
        self.__name__ = f"the paper's four agents on {model.name}"
        graph = StateGraph(_State)
        graph.add_sequence([(name, partial(self._turn, name)) for name in _AGENTS])
        graph.add_edge(START, "researcher")
        self._graph: Any = graph.compile()

    @property
    def _settings(self) -> object:
        """What must be the same for a recorded call to stand in for a new one."""
        return [self._model.settings, _AGENTS]

    def __call__(self, task: Task, handoff: Handoff) -> None:
        """Run one task."""
        texts = {"source": task.context or _excerpt(task)}
        self._graph.invoke({"handoff": handoff, "question": task.question, "texts": texts})

    def _turn(self, name: str, state: _State) -> dict[str, Any]:
        system, reads, writes = _AGENTS[name]
        texts = state["texts"]
        message = prompts.tagged(**{part: texts[part] for part in reads}, question=state["question"])

        def write(feedback: str | None = None) -> str:
            return self._model(system, f"{message}\n\n{feedback}" if feedback else message)

        return {"texts": {**texts, writes: state["handoff"](name, write)}}


def _excerpt(task: Task) -> str:
    """The figures whose labels share the rarest words with the question, since a filing would not fit a prompt."""
    facts = [fact for source in task.sources if isinstance(source, Source) for fact in source.facts()]
    asked = words(task.question)
    labels = [words(fact.label) for fact in facts]
    seen = Counter(word for label in labels for word in label & asked)

    def fit(at: int) -> float:
        shared = sum(math.log(1 + len(facts) / seen[word]) for word in sorted(labels[at] & asked))
        return shared / math.sqrt(len(labels[at]) or 1)

    best = [facts[at] for at in sorted(sorted(range(len(facts)), key=fit, reverse=True)[:_EXCERPT_FACTS])]
    return "\n".join(f"{fact.label}{f' ({fact.period})' if fact.period else ''}: {fact.text}" for fact in best)
