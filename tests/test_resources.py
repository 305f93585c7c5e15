import os

import pytest

from howdah.resources import available_cores, available_memory
from tests.samples import plant


@pytest.mark.parametrize(
    ("groups", "files", "memory", "cores"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "5000", "a/b/cpu.max": "150000 100000"}, 5000, 2),
        (
            "0::/a/b",
            {"a/b/memory.max": "70", "memory.max": "90", "a/b/cpu.max": "max 100000", "a/cpu.max": "1 9"},
            70,
            1,
        ),
        ("0::/", {"memory.max": "90", "other/memory.max": "10", "cpu.max": "max 100000"}, 90, 64),
        ("0::/a", {"a/memory.max": "900", "a/memory.high": "600"}, 600, 64),
        (
            "2:memory:/\n1:cpuacct,cpu:/",
            {"memory/memory.limit_in_bytes": "9", "cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"},
            9,
            4,
        ),
        (
            "4:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n2:cpuset:/",
            {
                "memory/memory.limit_in_bytes": "800",
                "cpu,cpuacct/docker/x/cpu.cfs_quota_us": "300000",
                "cpu,cpuacct/docker/x/cpu.cfs_period_us": "100000",
                "cpu,cpuacct/cpu.cfs_quota_us": "-1",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
            },
            800,
            3,
        ),
    ],
)
def test_the_limits_of_control_groups(tmp_path, monkeypatch, groups, files, memory, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    plant(tmp_path, {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{name}": text for name, text in files.items()}})
    assert (available_memory(tmp_path), available_cores(tmp_path)) == (memory, cores)
