"""Lets NumPy's fast sorts and partitions run, and then puts equal keys back in their order."""

import sys

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.number cimport PyNumber_Index
from cpython.object cimport PyObject
from libcpp.vector cimport vector

from tensorcore.accelerator.compiled.hooks cimport Handler, Offer, ask_numpy, bind
from tensorcore.binding.native cimport Index, View
from tensorcore.binding.views cimport view_of

cnp.import_array()


cdef extern from "select/ties.hpp" namespace "tc::ties" nogil:
    bint has_negative_zero(const View&)
    void order_zeros(const View&, const View&, int)
    void order_indices(const View&, const View&, int) except +
    void order_parts(const View&, const View&, bint, int, const vector[Index]&) except +

cdef enum:
    MOST_PARAMETERS = 6

cdef tuple SORT_PARAMETERS = ("self", "axis", "kind", "order", "stable", "descending")
cdef tuple PARTITION_PARAMETERS = ("self", "kth", "axis", "kind", "order", "descending")
# These functions of NumPy's partition a copy, and read only its pivots. Finding that out takes as long as ordering so
# many values.
cdef tuple ONLY_READ_PIVOTS = ("_median", "_quantile")
cdef Py_ssize_t LEAST_WORTH_ASKING = 256


cdef bint has_plain_keys(cnp.ndarray x) noexcept:
    """NumPy's fast sort of float16 misplaces values on some CPUs."""
    return x.descr.type_num <= cnp.NPY_DOUBLE and cnp.PyArray_ISNOTSWAPPED(x)


cdef bint only_reads_pivots() except -1:
    try:
        frame = sys._getframe()
    except ValueError:
        return False
    while frame is not None and frame.f_globals.get("__name__", "").startswith("numpy."):
        if frame.f_code.co_name in ONLY_READ_PIVOTS:
            return True
        frame = frame.f_back
    return False


cdef cnp.ndarray plain(cnp.ndarray x):
    """So that no code of a subclass runs."""
    return x if cnp.PyArray_CheckExact(x) else np.asarray(x)


@cython.final
cdef class Sort(Handler):
    """For the `method` of ndarray. NumPy checks the arguments, by running it."""

    cdef object method
    cdef bint gives_indices, is_partial

    def __init__(self, method, *, bint gives_indices, bint is_partial):
        self.method, self.gives_indices, self.is_partial = method, gives_indices, is_partial

    cdef take(self, const Offer* offer):
        cdef PyObject* given[MOST_PARAMETERS]
        cdef tuple parameters = PARTITION_PARAMETERS if self.is_partial else SORT_PARAMETERS
        cdef cnp.ndarray x = <cnp.ndarray>offer.values[0]
        if cnp.PyArray_SIZE(x) < 2 or not bind(offer, parameters, 4 + self.is_partial, given):
            return NotImplemented
        axis = <object>given[1 + self.is_partial] if given[1 + self.is_partial] else -1
        if not self.is_partial:
            kind = <object>given[2] if given[2] else None
            is_unstable = kind is None or (isinstance(kind, str) and kind[:1] in "qQhH")
            if (given[4] != NULL and <object>given[4]) or not is_unstable:
                return NotImplemented
            if has_plain_keys(x):
                shows_ties = self.gives_indices or has_negative_zero(view_of(x))
                return self.order(offer, x, axis, None) if shows_ties else NotImplemented
        elif cnp.PyArray_SIZE(x) >= LEAST_WORTH_ASKING and only_reads_pivots():
            if not has_negative_zero(view_of(x)) if has_plain_keys(x) else x.dtype.kind != "f":
                return NotImplemented
        cdef bint is_descending = self.is_partial and given[5] != NULL and <object>given[5]
        if has_plain_keys(x) and not is_descending:
            return self.order(offer, x, axis, <object>given[1] if given[1] else None)
        options = {}
        for k in range(1, len(parameters)):
            if given[k]:
                options[parameters[k]] = <object>given[k]
        return self.partition_by_sorting(offer, x, options) if self.is_partial else self.sort_stably(x, options)

    cdef order(self, const Offer* offer, cnp.ndarray x, axis, kth):
        cdef vector[Index] places
        cdef cnp.ndarray keys = plain(x) if self.gives_indices else plain(x).copy("K")
        kth = kth.copy() if cnp.PyArray_Check(kth) else kth  # It may be a view of `x`.
        result = ask_numpy(offer)
        ordered = result if self.gives_indices else x
        if axis is None:
            keys, ordered, axis = keys.ravel(), plain(ordered).ravel(), 0  # An np.matrix keeps two axes.
        cdef View source = view_of(keys), target = view_of(ordered)
        cdef int along = (<int>PyNumber_Index(axis) + keys.ndim) % keys.ndim
        if self.is_partial:
            places = [int(k) % <object>source.shape[along] for k in ([kth] if type(kth) is int else np.ravel(kth))]
        with nogil:
            if self.is_partial:
                order_parts(source, target, self.gives_indices, along, places)
            elif self.gives_indices:
                order_indices(source, target, along)
            else:
                order_zeros(source, target, along)
        return result

    cdef sort_stably(self, cnp.ndarray x, dict options):
        if not self.gives_indices and x.dtype.kind in "SUTmM":  # Equal ones cannot be told apart.
            return NotImplemented
        if options.get("kind") is not None and (options.get("stable"), options.get("descending")) != (None, None):
            return NotImplemented
        options.pop("kind", None)
        return self.method(x, **options | {"stable": True})

    cdef partition_by_sorting(self, const Offer* offer, cnp.ndarray x, dict options):
        before = None if self.gives_indices else plain(x).copy("K")
        ask_numpy(offer)
        options = {name: value for name, value in options.items() if name not in ("kth", "kind")}
        if self.gives_indices:
            return np.ndarray.argsort(x, **options, stable=True)
        plain(x)[...] = before
        return np.ndarray.sort(x, **options, stable=True)
