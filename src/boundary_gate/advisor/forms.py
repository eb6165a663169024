"""The forms that an error takes on its way: a raw fact, a derived figure, narrative, and invisible."""

from collections.abc import Iterable

from boundary_gate.advisor.pipeline import Pipeline, Turn
from boundary_gate.advisor.stage import Role, Stage

RAW, DERIVED, NARRATIVE, INVISIBLE = FORMS = range(4)
RATE_OF_FORM = [RAW, DERIVED, NARRATIVE, NARRATIVE]
"""No gate has been measured on the invisible form, so it takes the rate of narrative."""
_FORM_OF: dict[Role, int] = {"extract": RAW, "compute": DERIVED, "narrate": NARRATIVE, "review": INVISIBLE}


def first_form(stage: Stage) -> int:
    """The form in which a stage's own errors leave it."""
    return _FORM_OF[stage.does or "extract"]


def next_form(form: int, stage: Stage) -> int:
    """The form in which an error leaves a stage that it reached in this one. No error moves back."""
    return max(form, _FORM_OF[stage.does]) if stage.does else min(form + 1, INVISIBLE)


def rated_forms(pipeline: Pipeline, entries: Iterable[Turn]) -> dict[Turn, int]:
    """Which of the three rates holds in each text that these errors reach. Where paths join, the later form counts."""
    forms = {entry: first_form(pipeline.stages[entry.agent]) for entry in entries}
    for step in pipeline.steps:
        for target in step.targets if step.source in forms else ():
            forms[target] = max(forms.get(target, RAW), next_form(forms[step.source], pipeline.stages[target.agent]))
    return {turn: RATE_OF_FORM[form] for turn, form in forms.items()}
