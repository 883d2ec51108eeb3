"""How fast memory can be read, which bounds any scan."""

import os
import subprocess
from functools import cache
from pathlib import Path

import numpy as np

from bench.generate import in_parallel
from bench.measure import run_once


def read_floors_ms(program: Path, rows: int) -> tuple[str, float, float]:
    """The CUDA card's name, and its times to read one and two columns of u32."""
    output = subprocess.run([program, str(rows)], stdout=subprocess.PIPE, text=True, check=True)
    card, one, two = output.stdout.splitlines()
    return card, float(one), float(two)


def cpu_read_ms(size: int) -> float:
    threads = os.cpu_count() or 1
    parts = in_parallel(lambda _: np.ones(size // threads // 4, np.uint32), range(threads))
    passes = 4  # So that starting the threads is a small part of the time.

    def read() -> object:
        return in_parallel(lambda part: [part.max() for _ in range(passes)], parts)

    return min(run_once(read).ms for _ in range(3)) / passes


@cache
def bytes_per_ms(backend: str, size: int, floor_program: Path) -> float | None:
    """Every GPU back end is held to what CUDA reads."""
    if backend == "cpu":
        rate = size / cpu_read_ms(size)
    else:
        try:
            rate = size / read_floors_ms(floor_program, size // 8)[2]
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"The bandwidth of {backend} is unknown: {error}")
            return None
    print(f"{backend} reads memory at {rate / 1e6:,.0f} GB/s")
    return rate
