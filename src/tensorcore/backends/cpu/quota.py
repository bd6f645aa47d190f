"""Reads how many CPUs a container's control groups allow. OpenMP ignores this limit."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path, PurePosixPath


def _read(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""


def _groups(root: Path) -> Iterator[Path]:
    """The folders of this process's CPU control group and its ancestors, any of which may hold the limit."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        controllers, colon, path = line.partition(":")[2].partition(":")
        if colon and (not controllers or "cpu" in controllers.split(",")):
            group = PurePosixPath(path.lstrip("/"))
            # Version 1 is mounted under the names of all its controllers, under "cpu" alone, or both.
            for mount in {controllers, controllers and "cpu"}:
                for folder in (group, *group.parents):
                    yield root / "sys/fs/cgroup" / mount / folder


def cpu_quota(root: Path = Path("/")) -> int | None:
    """The quota in CPUs, rounded up, or None if there is none."""
    quotas = []
    for group in _groups(root):
        fields = (
            _read(group / "cpu.max") or _read(group / "cpu.cfs_quota_us") + _read(group / "cpu.cfs_period_us")
        ).split()
        if len(fields) == 2 and all(field.isdecimal() and int(field) for field in fields):  # "max" and -1: no limit
            quotas.append(math.ceil(int(fields[0]) / int(fields[1])))
    return min(quotas, default=None)
