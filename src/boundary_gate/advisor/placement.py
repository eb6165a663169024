"""The advisor's entry point."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Literal

from boundary_gate.advisor.advice import Advice
from boundary_gate.advisor.calibration import Calibration
from boundary_gate.advisor.inputs import Options, check_distinct, check_pipeline
from boundary_gate.advisor.pipeline import Pipeline
from boundary_gate.advisor.stage import Stage
from boundary_gate.model.errors import SettingError

_PAPER_STAGES = ("researcher", "analyst", "writer", "reviewer")


def advise_placement(
    stages: Sequence[str | Stage] | None = None,
    *,
    edges: Iterable[tuple[str, str]] | None = None,
    budget: int | None = None,
    max_cost: float | None = None,
    target: float | None = None,
    rates: Literal["published", "measured"] = "published",
    calibration: Calibration | str | os.PathLike[str] | None = None,
    escape_rates: Sequence[float] | None = None,
    final: Sequence[str] = (),
    rounds: int | None = None,
    per_agent: bool = False,
) -> Advice:
    """Choose the handoffs to gate.

    The advice is the placement that lets the fewest errors through, with at most `budget` gates that cost at most
    `max_cost` together. With `target`, it is the cheapest within those limits that lets at most that share through.

    Args:
        stages: The agents in order: by default the calibration's, or else the paper's four. With `edges`, any of
            its agents, in any order, to give their settings.
        edges: The handoffs of a pipeline that branches, joins or loops, as pairs of author and reader.
        rates: The paper's, or those "measured" for this gate.
        calibration: Outcomes from your own runs, or the path of a saved one, in place of `rates`.
        escape_rates: For a raw fact, a derived figure and narrative, in place of `rates`.
        final: Agents whose text is delivered though they also hand it on, such as the supervisor of a loop.
        rounds: How often each loop runs. By default twice, or as often as it takes for every agent to be heard.
        per_agent: One gate covers all the handoffs out of an agent, as when they carry the same text.

    Raises `SettingError` for a bad value or a target that is out of reach.
    """
    options = Options(
        budget=budget,
        max_cost=max_cost,
        target=target,
        escape_rates=escape_rates,
        rates=rates,
        edges=edges,
        final=final,
        rounds=rounds,
        per_agent=per_agent,
    )
    if isinstance(calibration, str | os.PathLike):
        calibration = Calibration.load(calibration)
    elif not isinstance(calibration, Calibration | None):
        raise SettingError(f"calibration must be a Calibration or a path, not {calibration!r:.60}.")
    if options.rates == "measured" and (calibration or options.escape_rates):
        raise SettingError('Give rates="measured" or your own calibration or escape_rates, not both.')
    if stages is None:
        stages = () if options.edges else calibration.stages if calibration else _PAPER_STAGES
    pipeline = _pipeline(_stages(stages), options)
    if calibration:
        _check_fit(calibration, pipeline, options)

    from boundary_gate.advisor.solve import solve  # Loads numpy and scipy.

    return solve(pipeline, options, calibration)


def _stages(stages: Iterable[str | Stage]) -> list[Stage]:
    if not isinstance(stages, Iterable) or isinstance(stages, str | set | frozenset | Mapping):
        raise SettingError(f"stages must be a list of names or Stages in pipeline order, not {stages!r:.60}.")
    listed = [stage if isinstance(stage, Stage) else Stage(stage) for stage in stages]
    if {stage.error_rate for stage in listed} - {None} == {0}:
        raise SettingError(
            "No stage introduces errors: once one stage has an error_rate, those without it introduce none. "
            "Give some stage an error_rate above 0."
        )
    return listed


def _pipeline(stages: Sequence[Stage], options: Options) -> Pipeline:
    names = [stage.name for stage in stages]
    check_distinct(names)
    edges = list(dict.fromkeys(options.edges or pairwise(names)))
    agents = list(dict.fromkeys(name for edge in edges for name in edge)) or names
    check_pipeline(agents)
    for name in (*names, *options.final):
        if name not in agents:
            raise SettingError(f"No handoff leads from or to {name!r}. The agents are {agents}.")
    return Pipeline(edges, stages, final=options.final, rounds=options.rounds, per_agent=options.per_agent)


def _check_fit(calibration: Calibration, pipeline: Pipeline, options: Options) -> None:
    """Refuse what a calibration would otherwise silently override."""
    if options.escape_rates:
        raise SettingError("Give a calibration or escape_rates, not both.")
    arranged = list if pipeline.is_chain else sorted
    if arranged(pipeline.names) != arranged(calibration.stages):
        raise SettingError(
            f"The calibration is for the stages {list(calibration.stages)}, not {pipeline.names}. Its outcomes hold "
            "for that pipeline only; to carry rates over to another, give escape_rates."
        )
    for stage in pipeline.stages.values():
        if stage.does or stage.error_rate is not None:
            raise SettingError(
                f"Stage {stage.name!r} sets does or error_rate, but a calibration has measured where errors enter and "
                "which gates catch them. Give only its cost."
            )
