"""The CPUs and the memory that this process may use.

Containers, Slurm and systemd set limits on a control group, of version 1 or 2. The limit may be on
the process's own group or on any group above it, and the tightest one holds.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_PROCESS = Path("/proc/self")

# The files of a quota and its period, in versions 2 and 1.
_CPU_FILES = (("cpu.max",), ("cpu.cfs_quota_us", "cpu.cfs_period_us"))
# The files of a limit and its use, and the prefix of the statistics that include subgroups.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
_NO_LIMIT = 1 << 62  # version 1 writes about twice this for none


def cpu_count() -> int:
    has_mask = hasattr(os, "sched_getaffinity")
    count = len(os.sched_getaffinity(0)) if has_mask else os.cpu_count() or 1
    for group in _groups("cpu"):
        for names in _CPU_FILES:
            with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
                quota, period = map(int, _words(group, *names))
                if quota > 0:  # version 1 writes -1 for none
                    count = min(count, -(-quota // period))
    return count


def free_memory() -> int:
    """The bytes that this process could still take."""
    import psutil

    process = psutil.Process()
    free = [psutil.virtual_memory().available, *_free_in_groups()]
    if psutil.LINUX and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        free.append(cap - process.memory_info().vms)
    return min(free)


def _free_in_groups() -> Iterator[int]:
    """Cached files count as used, but the kernel drops them to make room."""
    for group in _groups("memory"):
        for *names, prefix in _MEMORY_FILES:
            try:
                limit, used = map(int, _words(group, *names))
            except (OSError, ValueError):  # no such file, or "max"
                continue
            if limit < _NO_LIMIT:
                yield limit - used + _cached_files(group, prefix)


def _cached_files(group: Path, prefix: str) -> int:
    with contextlib.suppress(OSError, ValueError):
        words = _words(group, "memory.stat")
        kinds = (f"{prefix}active_file", f"{prefix}inactive_file")
        return sum(int(words[words.index(kind) + 1]) for kind in kinds)
    return 0


def _words(group: Path, *names: str) -> list[str]:
    return [word for name in names for word in (group / name).read_text().split()]


@cache
def _groups(controller: str) -> list[Path]:
    """The folders of this process's group and of those above it, as far up as is mounted."""
    try:
        memberships, mounts = (
            os.fsdecode((_PROCESS / name).read_bytes()).splitlines()
            for name in ("cgroup", "mountinfo")
        )
    except OSError:
        return []
    # Version 2 has one hierarchy, which lists no controllers.
    paths = {
        "cgroup" if names else "cgroup2": Path(path)
        for _, names, path in (line.split(":", 2) for line in memberships)
        if not names or controller in names.split(",")
    }
    groups = []
    for mount in mounts:
        fields = mount.split(" ")
        kind, options = fields[-3], fields[-1].split(",")
        if kind in paths and (kind == "cgroup2" or controller in options):
            root, folder = map(_unescape, fields[3:5])
            if paths[kind].is_relative_to(root):
                own = paths[kind].relative_to(root)
                groups += [Path(folder, group) for group in (own, *own.parents)]
    return groups


def _unescape(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), field)
