"""Times whole processes, and prints tables."""

import os
import subprocess
import sys
import timeit
from pathlib import Path
from statistics import median
from typing import NamedTuple

HOWDAH = [sys.executable, "-m", "howdah"]
ROOT = Path(__file__).parent.parent
FIXED = {"algorithm": "cbayes", "alpha": 1, "ngrams": 1}
FIXED_FLAGS = [part for name, value in FIXED.items() for part in (f"--{name}", value)]

# A child's peak memory starts from its parent's, so a process that holds nothing does the measuring.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:], stdout=subprocess.DEVNULL if sys.argv[1] == "True" else None)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(command, repeats=1, quiet=False, package=None):
    """The run with the median time. `package` is a folder to take Howdah from."""
    runs, environment = [], package and os.environ | {"PYTHONPATH": str(package)}
    for _ in range(repeats):
        timed = [sys.executable, "-c", STOPWATCH, str(quiet), *map(str, command)]
        done = subprocess.run(timed, stdout=subprocess.PIPE, text=True, check=True, cwd=ROOT, env=environment)
        *output, figures = done.stdout.splitlines()
        seconds, peak = map(float, figures.split())
        runs.append(Run(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, "\n".join(output)))
    return sorted(runs)[len(runs) // 2]


def run_in_turn(commands, repeats):
    """The median seconds of each, like `timed_in_turn`."""
    rounds = [[run(command, quiet=True).seconds for command in commands] for _ in range(repeats)]
    return list(map(median, zip(*rounds, strict=True)))


def timed(function, repeats=1, *arguments):
    """The median seconds of a call in this process."""
    return median(timeit.repeat(lambda: function(*arguments), number=1, repeat=repeats))


def timed_in_turn(functions, repeats):
    """The median seconds of each. They take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [[timed(function) for function in functions] for _ in range(repeats)]
    return list(map(median, zip(*rounds, strict=True)))


def peer(name, *arguments):
    return [sys.executable, "-m", "benchmarks.peers", name, *arguments]


def markdown(headings, rows):
    return (
        "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [headings, ["---"] * len(headings), *rows]) + "\n"
    )
