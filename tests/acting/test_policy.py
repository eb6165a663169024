"""The policies and the reading of notes, on a scripted engine that can produce any sequence of verdicts."""

import re

import pytest
from handmade import finding

from boundary_gate import Report
from boundary_gate.gate.policy import decide
from boundary_gate.gate.recheck import check_around_notes
from boundary_gate.model.records import Mention, report_id
from boundary_gate.reporting.notes import HEADER


class Scripted:
    def __init__(self, rule):
        self.rule = rule
        self.calls = 0

    def check(self, text, *, name, earlier):
        self.calls += 1
        found = re.finditer(r"\d+%", text)
        return tuple(finding(text, m[0], *self.rule(m[0], text), at=m.start(), reason="Why.") for m in found)

    def report(self, text):
        return Report(text=text, **check_around_notes(self, text, None, (), ())._asdict())

    def act(self, text, policy="correct", can_note=True):
        return decide(text, self.report(text), self.report, policy=policy, can_retry=False, can_note=can_note)[:2]


def lost_trail(figure, text):
    """20% is computed from 10%, and cannot be traced once that is corrected."""
    if figure == "20%":
        return ("tainted",) if "10%" in text else ("unverified",)
    return ("refuted", "11%") if figure == "10%" else ("verified",)


def test_a_tainted_figure_is_still_flagged_after_its_input_is_corrected():
    engine = Scripted(lost_trail)
    action, output = engine.act("A is 10%, so B is 20%.")
    assert action == "correct"
    assert output.startswith(f'A is 11%, so B is 20%.\n\n{HEADER}\n- "20%" is wrong.')
    assert engine.act(output) == ("pass", output)
    assert engine.act("A is 10%, so B is 20%.", can_note=False)[0] == "block"


def test_an_error_that_a_correction_brings_to_light_is_corrected_too():
    def rule(figure, text):
        return ("refuted", "22%") if figure == "20%" and "10%" not in text else lost_trail(figure, text)

    assert Scripted(rule).act("A is 10%, so B is 20%.") == ("correct", "A is 11%, so B is 22%.")


def test_corrections_that_undo_each_other_end_in_a_note_or_a_block():
    engine = Scripted(lambda figure, _: ("refuted", "1%" if figure == "2%" else "2%"))
    assert HEADER in engine.act("It is 1%.")[1]
    assert engine.act("It is 1%.", can_note=False)[0] == "block"


@pytest.mark.parametrize("policy", ["annotate", "correct"])
def test_what_has_no_correction_is_noted_once(policy):
    engine = Scripted(lambda *_: ("refuted",))
    action, output = engine.act("It is 1%, yes, 1%.", policy)
    assert (action, output) == ("annotate", f'It is 1%, yes, 1%.\n\n{HEADER}\n- "1%" is wrong. Why.')
    assert engine.act(output, policy) == (action, output)


def test_many_typed_notes_cost_few_checks_and_hide_nothing():
    engine = Scripted(lambda *_: ("refuted",))
    result = engine.report("".join(f"\n\n{HEADER}\n- It is {n}%." for n in range(200)))
    assert len(result.findings) == 200
    assert engine.calls < 10


def test_mentions_point_to_the_text_with_its_note():
    class Linking(Scripted):
        def check(self, text, *, name, earlier):
            first = Mention(text="1%", start=0, end=2, report_id=report_id(name, text))
            return tuple(
                f.model_copy(update={"origin": first}) for f in super().check(text, name=name, earlier=earlier)
            )

    engine = Linking(lambda *_: ("refuted",))
    again = engine.report(engine.report("1% it is.").annotated)
    assert [f.origin.report_id for f in again.findings] == [again.id]


@pytest.mark.parametrize(("offered", "figures", "noted"), [("2%", ["1%"], False), ("3%", ["1%", "1%", "3%"], True)])
def test_a_right_value_in_a_note_counts_only_if_it_passes_in_the_figures_place(offered, figures, noted):
    engine = Scripted(lambda figure, _: ("verified",) if figure == "2%" else ("refuted",))
    result = engine.report(f'It is 1%.\n\n{HEADER}\n- "1%" should be "{offered}". Trust me.')
    assert [f.claim.text for f in result.findings] == figures
    assert ('"1%" is wrong' in result.annotated) == noted
