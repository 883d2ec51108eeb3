"""A suite's outcomes as Markdown."""

from collections.abc import Iterable
from dataclasses import replace

from bench.engines import PEERS
from bench.measure import figure, print_row, print_table
from bench.outcome import Outcome
from bench.tables import TITLES, mean_cell, print_failures, speedup_cell


def cells(outcome: Outcome, engine: str) -> list[str]:
    if engine in outcome.ms:
        times = [figure(outcome.ms[engine]), figure(outcome.first_ms[engine])]
    else:
        times = [outcome.refusals.get(engine, "**WRONG**").partition(":")[0], ""]
    return times if engine in PEERS else [*times, speedup_cell(outcome.speedup(engine))]


def first_run(outcome: Outcome) -> Outcome:
    """First runs are compared with DuckDB's only: Polars' faster way may have run second."""
    return replace(outcome, ms={e: ms for e, ms in outcome.first_ms.items() if e != "polars"})


def totals(outcomes: list[Outcome], engine: str) -> list[str]:
    answered = [outcome for outcome in outcomes if engine in outcome.ms]
    peak = max((outcome.peak_bytes[engine] for outcome in answered), default=0)
    speedups = [speedup for outcome in answered if (speedup := outcome.speedup(engine))]
    comparisons = [
        mean_cell(outcomes, engine),
        speedup_cell(min(speedups, default=None)),
        mean_cell([first_run(outcome) for outcome in outcomes], engine),
    ]
    return [
        TITLES[engine],
        f"{len(answered)} of {len(outcomes)}",
        figure(sum(outcome.ms[engine] for outcome in answered)),
        figure(sum(outcome.first_ms[engine] for outcome in answered)),
        figure(peak / 1e6) if peak else "",
        *("" if engine in PEERS else cell for cell in comparisons),
    ]


def print_outcomes(title: str, engines: list[str], outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Prints each row as soon as it is known."""
    header = ["Query"]
    for engine in engines:
        header += [TITLES[engine], "First run", *([] if engine in PEERS else ["Speed-up"])]
    print_table(f"{title}, best warm ms", header, [])
    printed = []
    for outcome in outcomes:
        print_row([outcome.question, *(cell for e in engines for cell in cells(outcome, e))])
        printed.append(outcome)
    print_failures(printed)
    header = ["Engine", "Answered", "Warm, ms", "First runs, ms", "Peak MB, with the tables"]
    header += ["Mean speed-up", "Least speed-up", "Mean of first runs over DuckDB's"]
    print_table("Totals and geometric means", header, (totals(printed, e) for e in engines))
    return printed
