from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

from sluice import _html, _native


def _figure(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


class Plan(Mapping[str, Any]):
    """Where a query runs and why: the object that EXPLAIN prints as JSON."""

    def __init__(self, explained: _native.Result) -> None:
        self._fields: dict[str, Any] = json.loads(explained.write("json"))
        self._text = explained.write("table").rstrip("\n")

    def __getitem__(self, name: str) -> Any:  # noqa: ANN401 - it is JSON.
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        figures = [
            (name, _figure(value))
            for name, value in self.items()
            if not isinstance(value, list | dict)
        ]
        columns = ["backend", "tier", "strategy", "predicted_ms", "score", "note"]
        candidates = [
            ["✓" if each["chosen"] else "", *(_figure(each.get(name, "")) for name in columns)]
            for each in self["candidates"]
        ]
        numeric = [name in ("predicted_ms", "score") for name in ["", *columns]]
        return (
            _html.table([], figures, [False, True])
            + _html.table([["", *columns]], candidates, numeric)
            + _html.paragraphs(self["reasons"])
        )
