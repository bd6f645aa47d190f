"""Reads how many CPUs a container's control groups allow. OpenMP ignores this limit."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _groups(root: str) -> Iterator[str]:
    """The folders of this process's CPU control group and its ancestors, any of which may hold the limit."""
    for line in _read(f"{root}/proc/self/cgroup").splitlines():
        controllers, colon, path = line.partition(":")[2].partition(":")
        if colon and (not controllers or "cpu" in controllers.split(",")):
            names = [name for name in path.split("/") if name]
            # Version 1 is mounted under the names of all its controllers, under "cpu" alone, or both.
            for mount in {controllers, controllers and "cpu"}:
                for depth in range(len(names) + 1):
                    yield "/".join([root, "sys/fs/cgroup", mount, *names[:depth]])


def cpu_quota(root: str | os.PathLike[str] = "") -> int | None:
    """The quota in CPUs, rounded up, or None if there is none."""
    quotas = []
    for group in _groups(os.fspath(root)):
        fields = (
            _read(f"{group}/cpu.max") or _read(f"{group}/cpu.cfs_quota_us") + _read(f"{group}/cpu.cfs_period_us")
        ).split()
        if len(fields) == 2 and all(field.isdecimal() and int(field) for field in fields):  # "max" and -1: no limit
            quotas.append(math.ceil(int(fields[0]) / int(fields[1])))
    return min(quotas, default=None)
