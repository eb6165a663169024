"""What a long CSV file costs to load and to check against, as multiples of `list(csv.reader(...))`, beside the targets.

    python benchmarks/scale.py              100,000 rows by 6
    python benchmarks/scale.py 100000 1000000

Each size has a new process, in which a small file is checked first, so that imports and the model are not timed.
Times are of the processor. Memory is that process's peak. The baseline is the best of three runs, each in a
process of its own. It needs Linux or macOS.
"""

import argparse
import csv
import random
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context
from pathlib import Path
from time import process_time
from typing import TypeVar

A = TypeVar("A")
T = TypeVar("T")
REGIONS = ("North", "South", "East", "West", "Central")
PRODUCTS = ("kettle", "toaster", "blender", "grill", "mixer", "juicer", "scales", "freezer")
LOAD, CHECK, MEGABYTES = 15, 3, 150  # the targets; that for memory is at 100,000 rows


def write_orders(path: Path, count: int) -> dict[str, str]:
    """Write the file, and return a sentence with one figure for each kind of check."""
    draw, west, quarter, units = random.Random(0), 0.0, 0.0, 0
    with path.open("w", encoding="utf-8") as file:
        file.write("order_id,date,region,product,units,revenue_usd\n")
        for number in range(count):
            day, region = date(2024, 1, 1) + timedelta(730 * number // count), draw.choice(REGIONS)
            sold, revenue = draw.randint(1, 40), draw.randint(500, 250_000) / 100
            file.write(f"K{number:07},{day},{region},{draw.choice(PRODUCTS)},{sold},{revenue:.2f}\n")
            west += revenue * (region == "West")
            quarter += revenue * (region == "West" and day.year == 2025 and day.month < 4)
            units += sold
            if number == count * 2 // 3:
                order, amount = f"K{number:07}", revenue
    return {
        "a group's total": f"Total revenue in the West was ${west:,.2f}.",
        "a group's quarter": f"In Q1 2025, revenue in the West totalled ${quarter:,.2f}.",
        "a mean": f"Orders averaged {units / count:.2f} units.",
        "a row by its id": f"Order {order} had revenue of ${amount:,.2f}.",
        "a wrong row": f"Order {order} had revenue of ${amount * 1.3:,.2f}.",
        "a wrong total": f"Total revenue in the West was ${west * 1.2:,.2f}.",
    }


def in_new_process(work: Callable[[A], T], argument: A) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, argument).result()


def measure(count: int) -> list[str]:
    from boundary_gate import Gate

    with tempfile.TemporaryDirectory() as folder:
        small, path = Path(folder, "small.csv"), Path(folder, "orders.csv")
        for text in write_orders(small, 30).values():
            Gate(small).check(text)
        texts = write_orders(path, count)
        start = process_time()
        gate = Gate(path)
        timed = [("load", process_time() - start, LOAD, "")]
        for name, text in texts.items():
            start = process_time()
            findings = gate.check(text).findings
            first = ", the first check" * (len(timed) == 1)
            timed.append((name + first, process_time() - start, CHECK, findings[-1].verdict.value))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        baseline = min(in_new_process(_read_with_csv, path) for _ in range(3))
    return [
        f"{count:,} rows: `list(csv.reader(...))` takes {baseline:.3f} s. Peak memory is {peak:.0f} MB"
        f" (target at 100,000 rows: {MEGABYTES}).\n",
        "| step | seconds | ratio | target | verdict |",
        "| --- | --- | --- | --- | --- |",
        *(
            f"| {name} | {took:.3f} | {took / baseline:.1f} | {most} | {verdict} |"
            for name, took, most, verdict in timed
        ),
    ]


def _read_with_csv(path: Path) -> float:
    start = process_time()
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
        took = process_time() - start
    assert rows
    return took


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", type=int, nargs="*", default=[100_000])
    for count in parser.parse_args().rows:
        print("\n".join(in_new_process(measure, count)), end="\n\n")


if __name__ == "__main__":
    main()
