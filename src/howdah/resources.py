"""What this process may use of the machine. Its control groups, and all above them, may allow less than there is."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from howdah.machine import physical_memory


@cache
def available_memory(root: Path = Path("/")) -> int:
    sizes = [physical_memory()]
    for group in _control_groups(root, "memory"):
        # Above `high`, a process is slowed to a crawl.
        sizes += [size for name in ("max", "high", "limit_in_bytes") for size in _numbers(group / f"memory.{name}")]
    return min(sizes)


def available_cores(root: Path = Path("/")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *_quotas(root)])


@cache
def _quotas(root: Path) -> list[int]:
    found = []
    for group in _control_groups(root, "cpu"):
        times = [
            number for name in ("max", "cfs_quota_us", "cfs_period_us") for number in _numbers(group / f"cpu.{name}")
        ]
        if len(times) == 2:
            found.append(math.ceil(times[0] / times[1]))
    return found


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """The folders of versions 1 and 2, where they are usually mounted. In a container, only the top may exist."""
    lines = ["0::/", f"1:{controller}:/"]
    with suppress(OSError):
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    for _, controllers, name in (line.split(":", 2) for line in lines):
        if not controllers or controller in controllers.split(","):
            path = PurePosixPath(name.lstrip("/"))
            # Controllers that share a mount are named in any order, and each has a link of its own.
            for mount in {controllers, controller} if controllers else {""}:
                yield from (root / "sys/fs/cgroup" / mount / folder for folder in (path, *path.parents))


def _numbers(path: Path) -> list[int]:
    """No limit is written as `max` or -1."""
    with suppress(OSError):
        return [int(word) for word in path.read_text().split() if word.isdigit()]
    return []
