"""What an experiment found."""

from pathlib import Path

from boundary_gate import SettingError
from boundary_gate.advisor import Calibration, CorrectRun, KnownError
from boundary_gate.experiments import plots, storage, table
from boundary_gate.experiments.records import GATE
from boundary_gate.experiments.rows import Consistency, Detection, Survival, Trajectory
from boundary_gate.experiments.stats import Comparison, Rate
from boundary_gate.experiments.storage import FilePath, Stored


class Results(Stored):
    """The figures of one experiment. `str` gives them as tables. An experiment that was not run has no rows."""

    pipeline: str
    seed: int
    policy: str
    stages: tuple[str, ...]
    tasks: int
    """How many were measured."""
    skipped: dict[str, str]
    present: dict[str, Rate]
    """For each stage, the share of errors that its text holds, stated or derived. No detector can find more."""
    detection: tuple[Detection, ...]
    """Experiment 1."""
    sceptics: tuple[Detection, ...]
    """Experiment 2, with the gate for comparison."""
    survival: tuple[Survival, ...]
    """Experiment 3."""
    consistency: tuple[Consistency, ...] = ()
    """Experiment 3, if there was a judge."""
    comparisons: tuple[Comparison, ...]
    trajectories: tuple[Trajectory, ...]
    clean_flags: tuple[tuple[str, ...], ...] = ()
    """For each task's run with nothing planted, the stages at which the gate flagged a figure."""
    notes: tuple[str, ...]

    def __str__(self) -> str:
        counted = f"{len(self.trajectories):,} errors in {self.tasks:,} of {self.tasks + len(self.skipped):,} tasks"
        return table.join(
            [f"Pipeline: {self.pipeline}. Planted {counted}, with seed {self.seed}."],
            table.detection(self.detection, self.present),
            table.trajectories(self.trajectories, self.detection),
            table.sceptics(self.sceptics),
            table.survival(self.survival, self.policy),
            table.consistency(self.consistency),
            table.kinds(self.detection + self.sceptics, self.survival, self.stages[0]),
            table.comparisons(self.comparisons),
            self.notes,
        )

    def calibration(self) -> Calibration:
        """What the gate caught at each stage, and its false alarms, while it only watched, for the advisor."""
        if len(self.stages) < 2:
            raise SettingError("A calibration needs every stage, and experiment 2 runs only the first.")
        errors = [
            KnownError(
                entered=self.stages[0],
                caught_by=[stage for stage, hit in zip(self.stages, each.detected[GATE], strict=True) if hit],
            )
            for each in self.trajectories
        ]
        return Calibration(self.stages, errors, [CorrectRun(flagged_by=stages) for stages in self.clean_flags])

    def save(self, folder: FilePath) -> list[Path]:
        """Write results.json, and calibration.json if every stage was run. Returns the files."""
        files = [Path(folder, "results.json")]
        storage.save(files[0], self)
        if len(self.stages) > 1:
            files.append(Path(folder, "calibration.json"))
            self.calibration().save(files[1])
        return files

    def plot_decay(self, path: FilePath) -> None:
        """Chart experiment 1 to a PNG, SVG or PDF file. Needs the `plot` extra."""
        if not self.detection:
            raise SettingError("The decay plot needs experiment 1, which was not run.")
        plots.decay(path, self.detection, self.present)

    def plot_survival(self, path: FilePath) -> None:
        """Chart experiment 3 to a PNG, SVG or PDF file. Needs the `plot` extra."""
        if not self.survival:
            raise SettingError("The survival plot needs experiment 3, which was not run.")
        plots.survival(path, self.survival)
