"""A handoff that is written a sentence at a time, with a label for each figure."""

from typing import NamedTuple

from boundary_gate.evaluation.cases import Label, Stage


class Written(NamedTuple):
    text: str
    right: str
    labels: str = "TF"
    """Its label if it is the right figure, and if it is not."""
    lead: str = ""
    """What stands between it and the figure before."""


class Draft:
    def __init__(self) -> None:
        self.text, self.claims = "", list[Label]()

    def say(self, template: str, *figures: Written, **words: object) -> "Draft":
        """The figures take the place of the template's `{value}`."""
        before, after = (part.format(**words) for part in template.split("{value}"))
        self.text += before[:1].upper() + before[1:]
        for text, right, labels, lead in figures:
            start, label = len(self.text + lead), labels[text != right]
            fields = {"label": label, "kind": "computed" * (labels[0] == "D"), "start": start, "end": start + len(text)}
            self.claims.append(Label.model_validate(fields | {"correct": right if label in "FX" else None}))
            self.text += lead + text
        self.text += after + (" " if after.endswith(".") else "\n")
        return self

    def stages(self) -> tuple[Stage, ...]:
        """Itself as a stage, or none if it is empty."""
        return (Stage(text=self.text.rstrip(), claims=tuple(self.claims)),) if self.claims else ()
