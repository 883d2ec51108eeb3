"""The line that a long call shows. The compiled module calls these on the main thread."""

import math
import sys
from typing import TextIO

_INTERVAL_S = 0.2
_BAR_WIDTH = 30
_MARK_WIDTH = 4
_LINE_WIDTH = _BAR_WIDTH + 20

_drawn_on: TextIO | None = None


def _screen() -> TextIO | None:
    """Nothing where the line would end up in a log."""
    if type(sys.stdout).__module__.startswith("ipykernel."):
        return sys.stdout
    is_terminal = getattr(sys.stderr, "isatty", lambda: False)()
    return sys.stderr if is_terminal else None


def _line(seconds: float, share: float | None) -> str:
    if share is not None:
        filled = "#" * int(share * _BAR_WIDTH)
        return f"[{filled:<{_BAR_WIDTH}}] {int(100 * share):2}% {seconds:.0f} s"
    # How much is left is unknown, so a mark moves to and fro.
    room = _BAR_WIDTH - _MARK_WIDTH
    place = room - abs(int(seconds / _INTERVAL_S) % (2 * room) - room)
    return f"[{' ' * place + '#' * _MARK_WIDTH:<{_BAR_WIDTH}}] {seconds:.0f} s"


def draw(seconds: float, share: float | None) -> float:
    """Takes the call's age and the share of a source that is read. Returns the next draw's age."""
    global _drawn_on
    _drawn_on = _screen()
    if _drawn_on is None:
        return math.inf
    print(f"\r{_line(seconds, share):<{_LINE_WIDTH}}", end="", file=_drawn_on, flush=True)
    return seconds + _INTERVAL_S


def erase() -> None:
    global _drawn_on
    screen, _drawn_on = _drawn_on, None
    if screen is not None:
        print(f"\r{' ' * _LINE_WIDTH}\r", end="", file=screen, flush=True)
