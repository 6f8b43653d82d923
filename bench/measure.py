"""The wall time and peak memory of one command."""
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple, Sequence


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def measure(command: Sequence[str], folder: Path, reader: Sequence[str] = ()) -> Cost:
    """Its output is discarded, or piped to `reader`. Raises CalledProcessError if either fails."""
    # A child's peak starts from its parent's, so the parent is GNU time and not Python.
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        with subprocess.Popen(["/usr/bin/time", "-f", "%M", "-o", peak.name, *command], cwd=folder,
                              env={**os.environ, "LC_ALL": "C", "DEBUGINFOD_URLS": ""},
                              stdout=subprocess.PIPE if reader else subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as child:
            if reader:
                subprocess.run(reader, stdin=child.stdout, stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)
        return Cost(seconds, int(peak.read()) / 1024)


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.mebibytes for cost in costs))
