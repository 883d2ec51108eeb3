"""Prints the tables of runs that `python -m bench --save` kept, and draws their chart."""

import argparse
from pathlib import Path

from bench.chart import speedup_chart
from bench.outcome import read_outcomes
from bench.relational import tables as relational
from bench.tables import engines_in, grouped, print_outcomes, print_summary


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench.report", description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="a later run of a query replaces one")
    parser.add_argument("--chart", type=Path, help="the SVG file to write")
    options = parser.parse_args()
    outcomes = read_outcomes(options.files)
    for table, own in grouped(outcomes, lambda outcome: outcome.table).items():
        print_own = relational.print_outcomes if own[0].is_relational else print_outcomes
        print_own(table, engines_in(own), own)
    print_summary(outcomes)
    if options.chart:
        options.chart.write_text(speedup_chart(outcomes))


if __name__ == "__main__":
    main()
