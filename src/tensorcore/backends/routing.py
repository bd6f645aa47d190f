"""Finds the backend for a call's operands."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorcore.backends.devices import Device, DeviceArray
from tensorcore.backends.protocol import Backend
from tensorcore.backends.registry import get_backend


def _check_mix(operation: str, placed: list[DeviceArray]) -> None:
    if not any(x.spans_devices for x in placed):
        check_same_device(operation, [x.device for x in placed])
    elif strangers := [x for x in placed if x.backend is not placed[0].backend]:
        raise ValueError(
            f"{operation}: the operands are on {placed[0].device} and {strangers[0].device}, which are not of one "
            "pool; move one with tc.shard or .to()"
        )


def backend_for(operation: str, named: str | Backend | None, *operands: Any) -> Backend:
    """The backend of the device that the operands are on; for NumPy arrays, the one that is named or chosen."""
    placed, has_host_array = [], False
    for x in operands:
        if isinstance(x, np.ndarray):
            has_host_array |= x.ndim > 0
        elif x is not None and isinstance(x, DeviceArray):
            placed.append(x)
    if not placed:
        return get_backend(named)
    for x in placed[1:]:
        if x.spans_devices or placed[0].spans_devices or x.device is not placed[0].device:
            _check_mix(operation, placed)
            break
    if named is not None and get_backend(named) is not placed[0].backend:
        raise ValueError(
            f"{operation}: backend {get_backend(named).name!r} cannot reach {placed[0].device}; "
            "leave backend out, or bring the operand here with .read()"
        )
    if has_host_array and not placed[0].mixes_with_host and get_backend(named) is not placed[0].backend:
        raise ValueError(
            f"{operation}: the operands are on different devices, {placed[0].device} and cpu; move one with .to(), "
            f"as in tc.asarray(x).to('{placed[0].device}')"
        )
    return placed[0].backend


def check_same_device(operation: str, devices: list[Device | str]) -> None:
    for other in devices[1:]:
        if other != devices[0]:
            raise ValueError(
                f"{operation}: the operands are on different devices, {devices[0]} and {other}; move one with .to()"
            )
