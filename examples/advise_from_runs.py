"""From recorded runs to advice on which handoffs to gate. Run it with: python examples/advise_from_runs.py"""

import tempfile
from pathlib import Path

from boundary_gate.advisor import Calibration, CorrectRun, KnownError, Stage, advise_placement

STAGES = ["researcher", "analyst", "writer", "reviewer"]

# Invented runs, in the shape of a log that you might keep. A gate watched each handoff and changed nothing.
# "known" says where each known error entered, and "flagged" which of them each gate reported.
RUNS = [
    {
        "known": {"revenue": "researcher", "capex": "researcher", "margin": "analyst"},
        "flagged": {"researcher": ["revenue", "capex"], "analyst": ["revenue", "capex", "margin"], "writer": []},
    },
    {
        "known": {"debt": "researcher", "cash": "researcher", "headcount": "writer"},
        "flagged": {"researcher": ["debt", "cash"], "analyst": ["debt"], "writer": ["headcount"]},
    },
    {
        "known": {"inventory": "researcher", "tax": "researcher", "growth": "analyst"},
        "flagged": {"researcher": ["inventory"], "analyst": ["inventory", "growth"], "writer": ["growth"]},
    },
    {
        "known": {"dividend": "researcher", "backlog": "researcher", "share": "writer"},
        "flagged": {"researcher": ["dividend", "backlog"], "analyst": ["dividend"], "writer": ["share"]},
    },
]
# For each run with no error, the gates that raised a false alarm.
FALSE_ALARMS = [[], [], ["analyst"], [], [], ["researcher", "analyst"], [], []]

errors = [
    KnownError(entered=entered, caught_by=[stage for stage, flagged in run["flagged"].items() if error in flagged])
    for run in RUNS
    for error, entered in run["known"].items()
]

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "calibration.json")
    Calibration(STAGES, errors, [CorrectRun(flagged_by=stages) for stages in FALSE_ALARMS]).save(path)
    advice = advise_placement(budget=2, calibration=path)

print(advice)
print("\nFrom your runs:          ", advice.boundaries)
print("From the published rates:", advise_placement(STAGES, budget=2).boundaries)

# Suppose that holding up the writer costs three times as much as holding up any other agent.
priced = [Stage(name, cost=3 if name == "writer" else 1) for name in STAGES]
print(
    "At a cost of 2 or less:  ",
    advise_placement(priced, max_cost=2, calibration=Calibration(STAGES, errors)).boundaries,
)
