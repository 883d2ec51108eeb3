"""The `sluice` command."""

import os
import signal
import sys

from sluice import _native


def main() -> None:
    # Python's handler would hold Ctrl-C back until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.run_command([b"sluice", *map(os.fsencode, sys.argv[1:])]))


if __name__ == "__main__":
    main()
