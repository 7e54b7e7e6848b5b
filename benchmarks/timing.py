"""Times fresh processes."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LIKENESS = [str(Path(sys.executable).with_name("likeness"))]


def timed(*command, cwd=None):
    """The seconds and the peak gigabytes. A screening that flags something exits with 1, which is no failure."""
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=messages, cwd=cwd)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        messages.seek(0)
        said = messages.read()
    if os.waitstatus_to_exitcode(status) > ("screen" in command) or status & 0x7F or "Traceback" in said:
        sys.exit(f"{command} failed:\n{said}")
    return seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def calling(code):
    return [sys.executable, "-c", f"import likeness as L; {code}"]


def bare(*folders):
    """The seconds of `bare.py`: those of its loop, and those of its whole process."""
    start = time.perf_counter()
    loop = subprocess.check_output([sys.executable, Path(__file__).with_name("bare.py"), *folders])
    return float(loop), time.perf_counter() - start
