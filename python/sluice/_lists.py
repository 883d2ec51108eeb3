"""A parameter that is a list becomes a parameter for each item, so that none is written as SQL."""

from collections.abc import Mapping, Sequence, Set
from itertools import count
from typing import Any

from sluice import _native

_NO_ROWS = "select null where false"


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1


class _Expansion:
    def __init__(self, values: dict[str, Any], words: Set[str]) -> None:
        # Those that the text does not use stay, and the engine reports them.
        self.values = dict(values)
        fresh = (f"item_{number}" for number in count(1))
        self._names = (name for name in fresh if name not in values and f"${name}" not in words)

    def _item(self, value: object) -> str:
        if is_list(value):
            return self.spelled(value, [], "")
        name = next(self._names)
        self.values[name] = value
        return f"${name}"

    def spelled(self, items: Any, before: Sequence[str], after: str) -> str:  # noqa: ANN401
        """As the tokens around it need."""
        if before[-1:] == ["in"]:
            # There DuckDB asks whether the list contains the value, so a NULL in it is passed over.
            return f"({', '.join(self._item(i) for i in items if i is not None) or _NO_ROWS})"
        if before in (["any", "("], ["some", "("], ["all", "("]) and after == ")":
            rows = ", ".join(f"({self._item(item)})" for item in items)
            return f"from (values {rows})" if rows else _NO_ROWS
        return f"[{', '.join(map(self._item, items))}]"


def without_lists(
    text: str, params: Sequence[Any] | Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    """The same statements and values. A positional parameter's name is its number."""
    if isinstance(params, Mapping):
        given = {name.encode().lower().decode(): value for name, value in params.items()}
    else:
        given = {str(number): value for number, value in enumerate(params, 1)}
    source, tokens = text.encode(), _native.tokens_of(text)
    expansion = _Expansion(given, {word for _, word in tokens})
    pieces: list[bytes] = []
    done = last_number = 0
    for place, (offset, token) in enumerate(tokens):
        if not token.startswith(("?", "$")) or "$" in token[1:]:  # That is a string.
            continue
        name = token[1:] or str(last_number + 1)
        if name.isdigit():
            name, last_number = str(int(name)), max(last_number, int(name))
        spelled = f"${name}"
        if is_list(given.get(name)):
            before = [word for _, word in tokens[max(place - 2, 0) : place]]
            spelled = expansion.spelled(given[name], before, tokens[place + 1][1])
            expansion.values.pop(name, None)
        pieces += [source[done:offset], f" {spelled} ".encode()]
        done = offset + len(token.encode())
    return b"".join([*pieces, source[done:]]).decode(), expansion.values
