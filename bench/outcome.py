"""What the contest measured, and its form in a file: one JSON object on each line."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bench.engines import PEERS


def table_name(suite: str, variant: str, rows: int) -> str:
    return f"{suite}, {variant}, {rows:,} rows"


@dataclass
class Outcome:
    """One question on every engine. Each mapping is by engine."""

    suite: str
    variant: str
    rows: int
    question: str
    checked: bool = False
    ms: dict[str, float] = field(default_factory=dict)
    runs: dict[str, int] = field(default_factory=dict)
    # The time to read the question's encoded columns at the measured bandwidth.
    floor_ms: dict[str, float] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    wrong: dict[str, str] = field(default_factory=dict)
    # Only `bench.relational` measures these. Its `ms` is the best run, and not the median.
    is_relational: bool = False
    first_ms: dict[str, float] = field(default_factory=dict)
    peak_bytes: dict[str, int] = field(default_factory=dict)

    @property
    def table(self) -> str:
        return table_name(self.suite, self.variant, self.rows)

    @property
    def engines(self) -> list[str]:
        return [*self.ms, *self.refusals, *self.wrong]

    def speedup(self, backend: str) -> float | None:
        """Over the faster peer."""
        peers = [self.ms[peer] for peer in PEERS if peer in self.ms]
        return min(peers) / self.ms[backend] if peers and backend in self.ms else None

    def append_to(self, path: Path) -> None:
        with path.open("a") as file:
            print(json.dumps(asdict(self)), file=file)


def read_outcomes(paths: Iterable[Path]) -> list[Outcome]:
    """A later measurement of a question replaces an earlier one, whole."""
    lines = (line for path in paths for line in path.read_text().splitlines())
    outcomes = (Outcome(**json.loads(line)) for line in lines)
    return list({(outcome.table, outcome.question): outcome for outcome in outcomes}.values())
