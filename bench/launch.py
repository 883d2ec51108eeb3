"""Runs a command, then prints its milliseconds and peak bytes as the last line of the output.

A child's peak starts at its parent's size, so this small script stands between it and the
benchmark. It imports next to nothing, to stay smaller than what it measures.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
    elapsed_ms = 1000 * (time.perf_counter() - start)
    print(elapsed_ms, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    sys.exit(os.waitstatus_to_exitcode(status))
