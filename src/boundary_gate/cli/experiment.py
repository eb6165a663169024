"""`boundary-gate experiment`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from boundary_gate import Gate, GateError, SettingError
from boundary_gate.cli import common, terminal
from boundary_gate.cli.loading import load_pipeline
from boundary_gate.model.printable import printable

if TYPE_CHECKING:
    from boundary_gate.experiments import Model, Results

_INTERRUPTED = 130
_MODEL_EXAMPLE = "'NAME, url=URL, key-env=VARIABLE, temperature=0, max-tokens=500'"
_NUMBERS = {"temperature": float, "max-tokens": int, "max-completion-tokens": int}
_RUN, _MODELS = "What to run", "Models"


class Policy(StrEnum):
    CORRECT = "correct"
    ANNOTATE = "annotate"
    RETRY = "retry"
    BLOCK = "block"


def _option(panel: str, metavar: str | None, text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel, **more)


def experiment(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where runs and results are kept.")],
    tasks: Annotated[
        Path | None, _option(_RUN, "PATH", "A JSON Lines file of tasks, or a FinanceBench checkout.")
    ] = None,
    pipeline: Annotated[
        str | None, _option(_RUN, "MODULE:FUNCTION", "Your own pipeline, in place of the paper's four agents.")
    ] = None,
    sources: Annotated[
        list[str] | None, _option(_RUN, "PATH", "A source for every task. Repeat it for several.", "--source", "-s")
    ] = None,
    only: Annotated[list[int] | None, _option(_RUN, "N", "Run only experiment 1, 2 or 3. Repeat it for two.")] = None,
    kinds: Annotated[
        list[str] | None,
        _option(_RUN, "KIND", "The errors to plant: shift (the default), period, row or scale. Repeatable.", "--kind"),
    ] = None,
    on_fail: Annotated[Policy, _option(_RUN, None, "What the gates of experiment 3 do.")] = Policy.CORRECT,
    max_retries: Annotated[int, _option(_RUN, "N", "How often --on-fail retry sends a text back.", min=0)] = 2,
    seed: Annotated[int, _option(_RUN, "N", "Fixes the errors.")] = 42,
    limit: Annotated[int | None, _option(_RUN, "N", "Run only the first N tasks.", min=1)] = None,
    workers: Annotated[int, _option(_RUN, "N", "How many tasks run at once.", min=1)] = 1,
    model: Annotated[
        str | None, _option(_MODELS, "MODEL", f"Plays the paper's agents. A MODEL is a name, or {_MODEL_EXAMPLE}.")
    ] = None,
    judge: Annotated[
        str | None, _option(_MODELS, "MODEL", "Reads every stage in experiment 1, and scores final texts in 3.")
    ] = None,
    sceptics: Annotated[
        list[str] | None, _option(_MODELS, "MODEL", "Reads the first stage in experiment 2. Repeatable.", "--sceptic")
    ] = None,
    base_url: Annotated[
        str | None, _option(_MODELS, "URL", "An OpenAI-compatible endpoint.", envvar="OPENAI_BASE_URL")
    ] = None,
    key_env: Annotated[
        str | None, _option(_MODELS, "NAME", "The variable that holds its key. By default OPENAI_API_KEY, if set.")
    ] = None,
    timeout: Annotated[float, _option(_MODELS, "SECONDS", "How long to wait for a reply.")] = 120,
    retries: Annotated[int, _option(_MODELS, "N", "How often to try a failed request again.", min=0)] = 5,
    tolerance: common.ToleranceOption = None,
    aliases: common.AliasesOption = None,
    output: common.DataFormatOption = common.DataFormat.TEXT,
) -> None:
    """Plant errors in a pipeline and measure what becomes of them. With FOLDER alone, analyse the runs in it."""
    from boundary_gate import experiments

    if tasks is None:
        if any((pipeline, sources, only, kinds, limit, model, judge, sceptics, tolerance, aliases)):
            raise SettingError("A run needs --tasks. To analyse recorded runs, give the folder alone.")
        _deliver(experiments.analyse(folder), folder if folder.is_dir() else folder.parent, output)
        return
    if bool(model) == bool(pipeline):
        raise SettingError("Give either --model, for the paper's four agents, or --pipeline, for your own.")

    def connect(text: str) -> "Model":
        return _model(text, base_url, key_env, timeout, retries)

    agents = experiments.PaperPipeline(connect(model)) if model else load_pipeline(pipeline or "")
    chosen = experiments.load_tasks(tasks)[:limit]
    gate = Gate(
        common.read_sources(sources or [], None),
        on_fail=on_fail.value,
        max_retries=max_retries,
        tolerance=tolerance,
        aliases=aliases,
    )
    try:
        with _telling_of_retries(), common.progress() as bar:
            row = bar.add_task("Starting")
            results = experiments.run_experiment(
                agents,
                chosen,
                folder,
                gate=gate,
                judge=connect(judge) if judge else None,
                sceptics=[connect(text) for text in sceptics or ()],
                experiments=only or None,
                kinds=kinds or ["shift"],
                seed=seed,
                workers=workers,
                on_progress=lambda done, total: bar.update(
                    row, description=f"{done} of {total} tasks", completed=done, total=total
                ),
            )
    except KeyboardInterrupt:
        print("Interrupted. Finished calls are kept: run the same command to go on.", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED) from None
    except experiments.ModelError as error:
        raise GateError(f"{error}. Finished calls are kept: run the same command to go on.") from None
    _deliver(results, folder, output)


@contextmanager
def _telling_of_retries() -> Iterator[None]:
    """stamina's own log line names no cause, and with structlog it would go to standard output."""
    from stamina.instrumentation import RetryDetails, get_on_retry_hooks, set_on_retry_hooks

    def tell(details: RetryDetails) -> None:
        print(printable(f"Trying again in {details.wait_for:.0f} s: {details.caused_by}"), file=sys.stderr)

    before = get_on_retry_hooks()
    set_on_retry_hooks([tell])
    try:
        yield
    finally:
        set_on_retry_hooks(before)


def _deliver(results: "Results", folder: Path, output: common.DataFormat) -> None:
    """Print first, so that a folder that cannot be written does not cost the results."""
    if output is common.DataFormat.JSON:
        common.print_json(results.model_dump(mode="json"))
    else:
        print(results)
    files, errors = results.save(folder), common.console(stderr=True)
    charts = [("decay.png", results.detection, results.plot_decay)]
    try:
        for name, rows, plot in [*charts, ("survival.png", results.survival, results.plot_survival)]:
            if rows:
                plot(folder / name)
                files.append(folder / name)
    except GateError as error:
        terminal.print_warnings(errors, [str(error)])
    errors.print(f"Wrote {', '.join(file.name for file in files)} in {str(folder)!r}.")


def _model(text: str, base_url: str | None, key_env: str | None, timeout: float, retries: int) -> "Model":
    """The shared key goes to the shared endpoint alone: a model with its own address names its own key."""
    from boundary_gate.experiments import Model

    name, *parts = map(str.strip, text.split(","))
    given = {key.strip(): value.strip() for key, _, value in (part.partition("=") for part in parts)}
    # What was typed is not quoted, since a key may have been put there by mistake.
    unreadable = SettingError(f"Cannot read the settings of the model {name!r}. Write them as in {_MODEL_EXAMPLE}.")
    if not given.keys() <= {"url", "key-env", *_NUMBERS} or not all(given.values()):
        raise unreadable
    url = given.get("url", base_url)
    if not url:
        raise SettingError(f"The model {name!r} has no endpoint: give --base-url, or set OPENAI_BASE_URL.")
    variable = given.get("key-env", None if "url" in given else key_env)
    if variable and not os.environ.get(variable):
        raise SettingError(f"The key-env of the model {name!r} must name an environment variable that is set.")
    key = os.environ.get(variable or "OPENAI_API_KEY", "").strip() if variable or "url" not in given else ""
    numbers: dict[str, Any] = {}
    for setting, kind in _NUMBERS.items():
        try:
            if value := given.get(setting):
                numbers[setting.replace("-", "_")] = None if value == "none" else kind(value)
        except ValueError:
            raise unreadable from None
    return Model(name, base_url=url, api_key=key or None, timeout=timeout, retries=retries, **numbers)
