"""The `advise` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from boundary_gate.advisor import Stage, advise_placement
from boundary_gate.model.errors import SettingError

_STAGE_EXAMPLE = "analyst:does=compute,error_rate=0.05,cost=2"


class Format(StrEnum):
    """How to print the advice."""

    TEXT = "text"
    JSON = "json"


def advise(
    stages: Annotated[
        list[str] | None,
        typer.Argument(
            help=f"The agents in order, each a name or as in {_STAGE_EXAMPLE}. A stage does one of extract, compute, "
            "narrate and review. Without any: the calibration's stages, or the paper's four agents.",
            show_default=False,
        ),
    ] = None,
    budget: Annotated[int | None, typer.Option(help="The most gates to use.")] = None,
    max_cost: Annotated[float | None, typer.Option(help="The most that the gates may cost together.")] = None,
    target: Annotated[
        float | None, typer.Option(help="Find the cheapest gates that let at most this share through, as in 0.15.")
    ] = None,
    calibration: Annotated[Path | None, typer.Option(help="A calibration saved from your own runs.")] = None,
    escape_rates: Annotated[
        str | None,
        typer.Option(help="Your own rates for a raw fact, a derived figure and narrative, as in 0.2,0.5,0.9."),
    ] = None,
    output: Annotated[Format, typer.Option("--format", help="How to print the advice.")] = Format.TEXT,
    plot: Annotated[Path | None, typer.Option(help="Also save a chart to this .png, .svg or .pdf file.")] = None,
) -> None:
    """Advise which handoffs to gate."""
    rates = None if escape_rates is None else [_number(rate, "An escape rate") for rate in escape_rates.split(",")]
    advice = advise_placement(
        [_stage(text) for text in stages] if stages else None,
        budget=budget,
        max_cost=max_cost,
        target=target,
        calibration=calibration,
        escape_rates=rates,
    )
    typer.echo(advice.model_dump_json(indent=2) if output is Format.JSON else str(advice))
    if plot:
        advice.plot(plot)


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
