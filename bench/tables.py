"""The contest's outcomes as Markdown."""

import statistics
from collections.abc import Callable, Iterable

from bench.engines import PEERS
from bench.measure import figure, print_row, print_table
from bench.outcome import Outcome

TITLES = {
    "duckdb": "DuckDB",
    "polars": "Polars",
    "cpu": "Sluice CPU",
    "cuda": "Sluice CUDA",
    "opencl": "Sluice OpenCL",
    "webgpu": "Sluice WebGPU",
}


def grouped(outcomes: Iterable[Outcome], key: Callable[[Outcome], str]) -> dict[str, list[Outcome]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(key(outcome), []).append(outcome)
    return groups


def engines_in(outcomes: list[Outcome]) -> list[str]:
    return [name for name in TITLES if any(name in outcome.engines for outcome in outcomes)]


def backends_in(outcomes: list[Outcome]) -> list[str]:
    return [name for name in engines_in(outcomes) if name not in PEERS]


def speedup_cell(speedup: float | None) -> str:
    if speedup is None:
        return ""
    return f"{figure(speedup)}x" if speedup >= 1 else f"**{figure(speedup)}x**"


def mean_cell(outcomes: list[Outcome], backend: str) -> str:
    speedups = [speedup for outcome in outcomes if (speedup := outcome.speedup(backend))]
    if not speedups:
        return ""
    left_out = f" ({len(speedups)} of {len(outcomes)})" if len(speedups) < len(outcomes) else ""
    return speedup_cell(statistics.geometric_mean(speedups)) + left_out


def cells(outcome: Outcome, engine: str) -> list[str]:
    ms, floor_ms = outcome.ms.get(engine), outcome.floor_ms.get(engine)
    failure = "**WRONG**" if engine in outcome.wrong else "refused" * (engine in outcome.refusals)
    time = figure(ms) if ms else failure
    if engine in PEERS:
        return [time]
    share = f"{figure(100 * floor_ms / ms)}%" if ms and floor_ms else ""
    return [time, speedup_cell(outcome.speedup(engine)), share]


def print_outcomes(title: str, engines: list[str], outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Prints each row as soon as it is known."""
    header = ["Query"]
    for engine in engines:
        header += [TITLES[engine], *([] if engine in PEERS else ["Speed-up", "Of bandwidth"])]
    print_table(f"{title}, median ms", header, [])
    printed = []
    for outcome in outcomes:
        print_row([outcome.question, *(cell for e in engines for cell in cells(outcome, e))])
        printed.append(outcome)
    means = ([""] if e in PEERS else ["", mean_cell(printed, e), ""] for e in engines)
    print_row(["Geometric mean", *(cell for own in means for cell in own)])
    print_failures(printed)
    return printed


def print_failures(outcomes: list[Outcome]) -> None:
    if unchecked := [outcome.question for outcome in outcomes if not outcome.checked]:
        which = "" if len(unchecked) == len(outcomes) else f": {', '.join(unchecked)}"
        print(f"\nThese answers were not checked{which}.")
    for outcome in outcomes:
        for engine, reason in (outcome.refusals | outcome.wrong).items():
            print(f"- {outcome.question} on {engine}: {reason}")


def print_summary(outcomes: list[Outcome]) -> None:
    backends = backends_in(outcomes)
    if not any(outcome.speedup(backend) for outcome in outcomes for backend in backends):
        return
    parts: dict[str, list[Outcome]] = {}
    for suite, own in grouped(outcomes, lambda outcome: outcome.suite).items():
        tables = grouped(own, lambda outcome: outcome.table)
        parts |= tables | ({f"**{suite}**": own} if len(tables) > 1 else {})
    print_table(
        "Speed-up over the faster peer, geometric mean",
        ["Table", *(TITLES[backend] for backend in backends)],
        ([name, *(mean_cell(own, b) for b in backends)] for name, own in parts.items()),
    )
    losses = [
        [outcome.table, outcome.question, TITLES[backend], figure(1 / speedup)]
        for backend in backends
        for outcome in outcomes
        if (speedup := outcome.speedup(backend)) and speedup < 1
    ]
    if losses:
        print_table("Every loss", ["Table", "Query", "Back end", "Times slower"], losses)
    else:
        print("\nNo query that Sluice answered was slower than the faster peer.")
