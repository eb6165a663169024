"""Find which agent introduces errors, over many runs. Usage: python batch_audit.py [--dask]

The runs are invented here. `--dask` uses a local cluster, and needs `pip install "dask[distributed]"`.
"""

import random
import sys
import tempfile

from boundary_gate import Gate, demo
from boundary_gate.batch import audit_runs


def invented_runs(count):
    """The researcher misreads the cost in about one run in five, and the analyst slips in one in ten."""
    chance = random.Random(0)
    for number in range(count):
        cost = 614.3 if chance.random() < 0.2 else 547.7
        profit = 842.6 - cost + (10 if chance.random() < 0.1 else 0)
        texts = {
            "researcher": f"Revenue was $842.6 million in 2024. Cost of sales was ${cost} million in 2024.",
            "analyst": f"Gross profit in 2024 was $842.6 million - ${cost} million = ${profit:.1f} million.",
            "writer": f"The gross margin was {profit / 842.6:.1%} in 2024.",
        }
        yield {"run_id": number, "handoffs": [{"name": name, "text": text} for name, text in texts.items()]}


def on_dask(gate, runs):
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **local) as cluster,
        Client(cluster) as client,
    ):
        shared = client.scatter(gate, broadcast=True)  # each worker receives the sources once
        return audit_runs(shared, runs, executor=client.get_executor())


if __name__ == "__main__":  # worker processes import this file
    gate, runs = Gate(demo.source()), invented_runs(60)
    summary = on_dask(gate, runs) if "--dask" in sys.argv else audit_runs(gate, runs, workers=2)
    for agent in summary.agents:
        print(
            f"{agent.agent} introduced {agent.introduced} errors in {agent.handoffs} handoffs, "
            f"of which {agent.travelled} travelled on, and inherited {agent.inherited} wrong figures"
        )
