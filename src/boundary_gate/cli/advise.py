"""The `advise` command."""

from enum import StrEnum
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer

from boundary_gate.advisor import Advice, Stage, advise_placement
from boundary_gate.cli.loading import load_pipeline
from boundary_gate.model.errors import SettingError

_STAGE_EXAMPLE = "analyst:does=compute,error_rate=0.05,cost=2"
_ADAPTERS = {"langgraph": "langgraph", "autogen_agentchat": "autogen", "crewai": "crewai"}
_SHAPE = "Branches and loops"


class Rates(StrEnum):
    """Whose rates choose the gates."""

    PUBLISHED = "published"
    MEASURED = "measured"


class Format(StrEnum):
    """How to print the advice."""

    TEXT = "text"
    JSON = "json"


def advise(
    stages: Annotated[
        list[str] | None,
        typer.Argument(
            help=f"The agents in order, each a name or as in {_STAGE_EXAMPLE}. A stage does one of extract, compute, "
            "narrate and review. Without any: the calibration's stages, or the paper's four agents. With "
            "--edge or --pipeline, they only give settings.",
            show_default=False,
        ),
    ] = None,
    budget: Annotated[int | None, typer.Option(help="The most gates to use.")] = None,
    max_cost: Annotated[float | None, typer.Option(help="The most that the gates may cost together.")] = None,
    target: Annotated[
        float | None, typer.Option(help="Find the cheapest gates that let at most this share through, as in 0.15.")
    ] = None,
    rates: Annotated[
        Rates, typer.Option(help="Choose on the paper's rates, or on those measured for this gate.")
    ] = Rates.PUBLISHED,
    calibration: Annotated[Path | None, typer.Option(help="A calibration saved from your own runs.")] = None,
    escape_rates: Annotated[
        str | None,
        typer.Option(help="Your own rates for a raw fact, a derived figure and narrative, as in 0.2,0.5,0.9."),
    ] = None,
    edges: Annotated[
        list[str] | None,
        typer.Option(
            "--edge", metavar="FROM,TO", help="A handoff, or a path of them. Repeatable.", rich_help_panel=_SHAPE
        ),
    ] = None,
    pipeline: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:NAME",
            help="Read the handoffs from a LangGraph graph, an AutoGen GraphFlow or a CrewAI crew.",
            rich_help_panel=_SHAPE,
        ),
    ] = None,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="NODE", help="A node of --pipeline that is no agent. Repeatable.", rich_help_panel=_SHAPE),
    ] = None,
    final: Annotated[
        list[str] | None,
        typer.Option(metavar="AGENT", help="Delivers its text, though it also hands it on.", rich_help_panel=_SHAPE),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(help="How often each loop runs. By default twice.", rich_help_panel=_SHAPE)
    ] = None,
    per_agent: Annotated[
        bool | None,
        typer.Option(
            "--per-agent/--per-handoff",
            help="Whether one gate covers all the handoffs out of an agent. By default, only with --pipeline.",
            rich_help_panel=_SHAPE,
            show_default=False,
        ),
    ] = None,
    output: Annotated[Format, typer.Option("--format", help="How to print the advice.")] = Format.TEXT,
    plot: Annotated[Path | None, typer.Option(help="Also save a chart to this .png, .svg or .pdf file.")] = None,
) -> None:
    """Advise which handoffs to gate."""
    given = None if escape_rates is None else [_number(rate, "An escape rate") for rate in escape_rates.split(",")]
    agents = [_stage(text) for text in stages] if stages else None
    options: dict[str, Any] = {
        "budget": budget,
        "max_cost": max_cost,
        "target": target,
        "rates": rates.value,
        "calibration": calibration,
        "escape_rates": given,
        "final": final or (),
        "rounds": rounds,
        "per_agent": bool(pipeline) if per_agent is None else per_agent,
    }
    if pipeline and edges:
        raise SettingError("Give --edge or --pipeline, not both.")
    if pipeline:
        advice = _through_adapter(pipeline, agents, skip=skip or (), **options)
    elif skip:
        raise SettingError("--skip names a node of a --pipeline.")
    else:
        advice = advise_placement(
            agents, edges=[edge for text in edges for edge in _path(text)] if edges else None, **options
        )
    typer.echo(advice.model_dump_json(indent=2) if output is Format.JSON else str(advice))
    if plot:
        advice.plot(plot)


def _through_adapter(name: str, stages: list[Stage] | None, **options: Any) -> Advice:
    pipeline = load_pipeline(name)
    for kind in type(pipeline).__mro__:
        if adapter := _ADAPTERS.get(kind.__module__.partition(".")[0]):
            try:
                module = import_module(f"boundary_gate.adapters.{adapter}")
            except ImportError as error:
                raise SettingError(str(error)) from None
            advice: Advice = module.advise_placement(pipeline, stages, **options)
            return advice
    raise SettingError(
        f"{name!r} must be a LangGraph graph, an AutoGen GraphFlow or a CrewAI crew, not {type(pipeline).__name__}."
    )


def _path(text: str) -> list[tuple[str, str]]:
    """Arrows part names that hold commas."""
    names = [name.strip() for name in text.split("->" if "->" in text else ",")]
    if len(names) < 2 or not all(names):
        raise SettingError(f"Cannot read the edge {text!r}. Write it as in analyst,writer or 'analyst -> writer'.")
    return list(pairwise(names))


def _stage(text: str) -> Stage:
    """A name that holds a colon needs one more at its end, so that a mistyped setting never passes for a name."""
    if ":" not in text and "=" not in text:
        return Stage(text)
    name, _, settings = text.rpartition(":")
    if not name:
        raise SettingError(f"The stage {text!r} has no name. Write it as in {_STAGE_EXAMPLE}.")
    fields: dict[str, Any] = {}
    for setting in filter(None, settings.split(",")):
        key, equals, value = (part.strip() for part in setting.partition("="))
        key = key.replace("-", "_")
        if not equals or key not in ("does", "error_rate", "cost") or key in fields:
            raise SettingError(f"Cannot read {setting!r} in the stage {text!r}. Write it as in {_STAGE_EXAMPLE}.")
        fields[key] = value if key == "does" else _number(value, f"The {key} of {name!r}")
    return Stage(name, **fields)


def _number(text: str, subject: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise SettingError(f"{subject} must be a number, not {text!r}.") from None
