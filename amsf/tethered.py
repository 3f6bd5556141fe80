"""`amsf train` as the Train tab starts it: it ends when the app does, however the app is stopped.

python -m amsf.tethered APP_PID train ARGUMENTS...
"""

import os
import sys
import threading
from contextlib import suppress

import psutil

from amsf.cli import main


def _end_with(app_pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(app_pid).wait()
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with, args=(int(sys.argv[1]),), daemon=True).start()
    sys.exit(main(sys.argv[2:]))
