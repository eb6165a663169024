"""Measure the snowball: plant errors in a pipeline, and see who finds them and how many survive."""

from boundary_gate.experiments.agents import PaperPipeline
from boundary_gate.experiments.analysis import analyse
from boundary_gate.experiments.client import Model, ModelError
from boundary_gate.experiments.nearest import NearestValue
from boundary_gate.experiments.relay import Handoff
from boundary_gate.experiments.results import Results
from boundary_gate.experiments.runner import run_experiment
from boundary_gate.experiments.tasks import Task, load_tasks

__all__ = [
    "Handoff",
    "Model",
    "ModelError",
    "NearestValue",
    "PaperPipeline",
    "Results",
    "Task",
    "analyse",
    "load_tasks",
    "run_experiment",
]
