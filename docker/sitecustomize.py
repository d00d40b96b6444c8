"""Run by each Python of the image, so that it needs no home folder and writes only to the temporary folder."""

import os
import sys
import tempfile
from pathlib import Path

scratch = Path(tempfile.gettempdir()) / f"mftd-{os.getuid()}"
scratch.mkdir(mode=0o700, exist_ok=True)
# A cluster's /tmp is shared, and numba runs what it finds in its cache.
if scratch.lstat().st_uid != os.getuid():
    sys.exit(f"{scratch} belongs to another user. Set TMPDIR to a folder of your own")

os.environ.setdefault("HOME", str(scratch))
os.environ.update(
    # The compiled forms and ezdxf's font list are made with the image, and only read.
    XDG_CACHE_HOME="/opt/mftd/cache",
    XDG_CONFIG_HOME=str(scratch / "config"),
    MPLCONFIGDIR=str(scratch / "matplotlib"),
    # numba compiles for the CPU that it runs on.
    NUMBA_CACHE_DIR=str(scratch / "numba"),
)
