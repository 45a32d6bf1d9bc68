"""Control groups, laid out in a folder as Linux lays them out."""

import os
from types import SimpleNamespace

import psutil
import pytest

from binius_py.core import quotas

MIB = 1 << 20
V1 = ("cgroup cgroup rw,cpu,cpuacct", "cgroup cgroup rw,memory")
V2 = "cgroup2 cgroup2 rw,nsdelegate"


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """64 CPUs and 9,000 free MiB, before any group's limit."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=9000 * MIB))
    monkeypatch.setattr(quotas, "_PROCESS", tmp_path)

    def limits(membership, mounts, files):
        lines = [
            f"30 20 0:26 {root} {tmp_path}/{folder} rw shared:4 - {kind}"
            for root, folder, kind in mounts
        ]
        for name, text in {"cgroup": membership, "mountinfo": "\n".join(lines), **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return quotas.cpu_count(), quotas.free_memory() // MIB

    quotas._groups.cache_clear()
    yield limits
    quotas._groups.cache_clear()


def test_without_groups_the_machine_is_the_limit(machine):
    assert (quotas.cpu_count(), quotas.free_memory()) == (64, 9000 * MIB)


def test_a_containers_group_is_the_root_and_its_cached_files_are_free(machine):
    files = {
        "a b/cpu.max": "250000 100000",
        "a b/memory.max": 1000 * MIB,
        "a b/memory.current": 900 * MIB,
        "a b/memory.stat": f"anon 1\ninactive_file {200 * MIB}\nactive_file {100 * MIB}",
    }
    assert machine("0::/", [("/", r"a\040b", V2)], files) == (3, 400)


def test_the_tightest_of_nested_groups_holds_and_a_siblings_does_not(machine):
    files = {
        "v2/slurm/cpu.max": "800000 100000",
        "v2/slurm/job/cpu.max": "1600000 100000",
        "v2/slurm/job/memory.max": 500 * MIB,
        "v2/slurm/job/memory.current": 100 * MIB,
        "v2/slurm/job/task/cpu.max": "max 100000",
        "v2/slurm/job/task/memory.max": "max",
        "v2/slurm/job/task/memory.current": 0,
        "v2/slurm/other/cpu.max": "100000 100000",
    }
    assert machine("0::/slurm/job/task", [("/", "v2", V2)], files) == (8, 400)


@pytest.mark.parametrize(("root", "job"), [("/", "docker/job/"), ("/docker/job", "")])
def test_version_1_is_read_on_a_host_and_in_a_container(machine, root, job):
    files = {
        f"cpu/{job}cpu.cfs_quota_us": 400_000,
        f"cpu/{job}cpu.cfs_period_us": 100_000,
        f"cpu/{job}step/cpu.cfs_quota_us": -1,
        f"cpu/{job}step/cpu.cfs_period_us": 100_000,
        f"memory/{job}memory.limit_in_bytes": 700 * MIB,
        f"memory/{job}memory.usage_in_bytes": 300 * MIB,
        f"memory/{job}memory.stat": f"total_active_file {MIB}\ntotal_inactive_file 0",
    }
    membership = "5:cpuset:/\n4:memory:/docker/job\n3:cpu,cpuacct:/docker/job/step\n0::/"
    mounts = [(root, "cpu", V1[0]), (root, "memory", V1[1]), ("/", "unified", V2)]
    assert machine(membership, mounts, files) == (4, 401)
