"""Run the solver-advisor executable that belongs to this package."""

import os
import signal
import sys

from ._petsc import LIBRARY_DIRECTORY


def main() -> None:
    # Python ignores these signals, and the executable would inherit that.
    for signal_number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(signal_number, signal.SIG_DFL)
    executable = LIBRARY_DIRECTORY.parent / "bin" / "solver-advisor"
    os.execv(executable, [str(executable), *sys.argv[1:]])


if __name__ == "__main__":
    main()
