"""An engine in a process of its own, which is replaced if it dies or ignores a time limit."""

import multiprocessing
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import cast

from bench.contest import REFUSALS
from bench.relational.engines import RESIDENT, Engine, Setup, load

# How long an engine has to notice an interruption.
GRACE_S = 5


class NoAnswerError(Exception):
    """Its arguments are a word for the table's cell, and the reason."""


def too_slow(seconds: float) -> NoAnswerError:
    return NoAnswerError("too slow", f"stopped after {seconds:g} s")


def attempt(engine: Engine, step: Callable[[Engine], object], seconds: float) -> object:
    is_late = threading.Event()

    def stop() -> None:
        is_late.set()
        engine.interrupt()

    timer = threading.Timer(seconds, stop)
    timer.start()
    try:
        result = step(engine)
    except (*REFUSALS, MemoryError) as error:
        result = NoAnswerError("refused", str(error).partition("\n")[0])
    finally:
        timer.cancel()
    return too_slow(seconds) if is_late.is_set() else result


def serve(name: str, tables: dict[str, Path], setup: Setup, pipe: Connection) -> None:
    engine = load(name, tables, setup)
    pipe.send("loaded")
    while True:
        try:
            step, seconds = pipe.recv()
        except EOFError:
            return
        pipe.send(attempt(engine, step, seconds))


class Worker:
    def __init__(self, name: str, tables: dict[str, Path], setup: Setup = RESIDENT) -> None:
        self.name, self.tables, self.setup = name, tables, setup
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # A fork would inherit memory and locks.
        self._pipe, theirs = context.Pipe()
        arguments = (self.name, self.tables, self.setup, theirs)
        self._process = context.Process(target=serve, args=arguments, daemon=True)
        self._process.start()
        theirs.close()

    def wait_until_loaded(self) -> None:
        try:
            self._pipe.recv()
        except EOFError:
            raise RuntimeError(f"{self.name} could not load the tables") from None

    def run[Result](self, step: Callable[[Engine], Result], seconds: float) -> Result:
        try:
            self._pipe.send((step, seconds))
            if not self._pipe.poll(seconds + GRACE_S):
                self._replace()
                raise too_slow(seconds)
            result = self._pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            reason = f"its process ended with status {self._process.exitcode}"
            self._replace()
            raise NoAnswerError("crashed", reason) from None
        if isinstance(result, NoAnswerError):
            raise result
        return cast("Result", result)

    def _replace(self) -> None:
        self.close()
        self._start()
        self.wait_until_loaded()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()
