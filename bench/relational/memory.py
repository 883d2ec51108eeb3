"""This process's resident memory, where Linux's /proc tells it, and else 0."""

import mmap
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SIZES = Path("/proc/self/statm")
SAMPLE_EVERY_S = 0.001


def resident_bytes() -> int:
    return int(SIZES.read_text().split()[1]) * mmap.PAGESIZE if SIZES.exists() else 0


def peak_bytes(work: Callable[[], object]) -> int:
    """Sampled, since the system's own peak would be that of loading the tables."""
    is_done = threading.Event()

    def watch() -> int:
        peak = resident_bytes()
        while not is_done.wait(SAMPLE_EVERY_S):
            peak = max(peak, resident_bytes())
        return max(peak, resident_bytes())

    with ThreadPoolExecutor(1) as pool:
        peak = pool.submit(watch)
        try:
            work()
        finally:
            is_done.set()
        return peak.result()
