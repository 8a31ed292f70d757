"""Runs the daemon in the foreground: python -m foleyd.daemon.server [HOME]"""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # The matrices here are small, and idle threads would spin on cores that decoding needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from foleyd.bridge.home import Home
    from foleyd.daemon.server.main import serve

    serve(Home(Path(sys.argv[1]) if sys.argv[1:] else None))
