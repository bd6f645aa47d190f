"""Says which rows of the table of reductions the native kernels compute, and how."""

from __future__ import annotations

import functools
from typing import Any

from tensorcore._kernels import Reducer
from tensorcore.spec.dtypes import DType, kind_of
from tensorcore.spec.reductions import NORMS, REDUCTIONS, Finish, Reduction

_MOST_REDUCERS = 1024
_VARIANCE = {"mean": True, "summand": "deviation"}

# A statistic is defined by its graph in formula/statistics.py. Those named here also have kernels, in
# src/native/reduce/, which do the same arithmetic as they load the values.
_STATISTICS: dict[Reduction, dict[str, Any]] = {
    REDUCTIONS["var"]: _VARIANCE,
    REDUCTIONS["std"]: _VARIANCE | {"root": True},
    REDUCTIONS["nansum"]: {"skips_nan": True},
    REDUCTIONS["nanmean"]: {"skips_nan": True, "mean": True},
    REDUCTIONS["nanvar"]: _VARIANCE | {"skips_nan": True},
    REDUCTIONS["nanstd"]: _VARIANCE | {"skips_nan": True, "root": True},
    REDUCTIONS["nanmin"]: {"skips_nan": True},
    REDUCTIONS["nanmax"]: {"skips_nan": True},
    NORMS[2]: {"summand": "square", "root": True},
}


@functools.lru_cache(maxsize=_MOST_REDUCERS)
def plain_reducer(
    row: Reduction, compute: DType, axes: tuple[int, ...], dtype: DType, partial: bool = False
) -> Reducer:
    """For a row that is no statistic. One that is `partial` leaves out the last step."""
    mean, shifted = row.finish is Finish.DIVIDE_BY_COUNT and not partial, row.finish is Finish.SHIFT_TOWARDS_ONE
    return Reducer(row.kernels_of or row.name, compute, axes, dtype, mean=mean, shifted=shifted, partial=partial)


def reducer_for(row: Reduction, source: DType, compute: DType, axes: tuple[int, ...], dtype: DType) -> Reducer | None:
    """None if only the row's graph computes it for values of the type `source`."""
    if not row.is_statistic:
        return plain_reducer(row, compute, axes, dtype)
    options = _STATISTICS.get(row)
    if options is None or (row.skips_nan and kind_of(compute) == "c"):
        return None
    if kind_of(source) not in "fc":
        options = options | {"skips_nan": False}
    return Reducer(row.kernels_of, compute, axes, dtype, **options)
