import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow

from bench import cliff, cluster, flights, text
from bench.devices import find_devices

ROOT = Path(__file__).resolve().parent.parent
SUITES = ["flights", "text", "cliff", "routing", "cluster"]


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor()


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench", description="Prints its tables as Markdown.")
    parser.add_argument("suites", nargs="*", choices=SUITES, help="default: all")
    parser.add_argument("--copies", type=int, default=100, help="of the 3 million flights")
    parser.add_argument("--rows", type=int, default=2**28, help="for the cliff suite")
    parser.add_argument(
        "--runs", type=int, default=9, help="timed runs; five times as many for cliff"
    )
    parser.add_argument("--cases", type=int, default=204, help="for the routing suite")
    parser.add_argument("--most-rows", type=int, default=10**9, help="of a routing case")
    parser.add_argument("--seed", type=int, default=2, help="of the routing cases")
    parser.add_argument("--flights", type=Path, default=ROOT / "data/flights-3m.parquet")
    parser.add_argument("--corpus", type=Path, help="a Parquet file with a column `text`")
    parser.add_argument("--text-bytes", type=int, default=10**9, help="at least, after copying")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bench", help="its C++ parts")
    options = parser.parse_args()
    suites = options.suites or SUITES

    print(f"{processor()}, {os.cpu_count()} threads")
    print(f"DuckDB {duckdb.__version__}, PyArrow {pyarrow.__version__}")
    devices = find_devices(options.programs / "submit_latency")
    if "flights" in suites:
        flights.run(options.flights, options.copies, options.runs, devices)
    if "text" in suites and options.corpus:
        text.run(options.corpus, options.text_bytes, options.runs, devices)
    elif "text" in suites:
        print("The text suite is skipped: it needs --corpus")
    if "cliff" in suites and any(device.backend == "cuda" for device in devices):
        cliff.run(options.programs / "read_floor", options.rows, 5 * options.runs, devices)
    elif "cliff" in suites:
        print("The cliff suite is skipped: its floor is measured through CUDA")
    if "routing" in suites and devices:
        sys.stdout.flush()
        cases = [str(options.cases), str(options.most_rows), str(options.seed)]
        subprocess.run([options.programs / "route_quality", *cases], check=True)
    elif "routing" in suites:
        print("The routing suite is skipped: there is no GPU")
    if "cluster" in suites:
        cluster.run(options.flights, options.copies, options.runs)


if __name__ == "__main__":
    main()
