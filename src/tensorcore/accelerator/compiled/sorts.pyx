"""Lets NumPy's fast sorts and partitions run, and then puts equal keys back in their order."""

import operator
import sys

import numpy as np

cimport cython
cimport numpy as cnp
from libcpp.vector cimport vector

from tensorcore.accelerator.compiled.hooks cimport Handler, Offer, ask_numpy, named
from tensorcore.binding.native cimport Index, View
from tensorcore.binding.views cimport view_of

cnp.import_array()


cdef extern from "select/ties.hpp" namespace "tc::ties" nogil:
    bint has_negative_zero(const View&)
    void order_zeros(const View&, const View&, int)
    void order_indices(const View&, const View&, int) except +
    void order_parts(const View&, const View&, bint, int, const vector[Index]&) except +

cdef tuple SORT_PARAMETERS = ("self", "axis", "kind", "order")
cdef tuple PARTITION_PARAMETERS = ("self", "kth", "axis", "kind", "order")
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
        cdef tuple parameters = PARTITION_PARAMETERS if self.is_partial else SORT_PARAMETERS
        cdef cnp.ndarray x = <cnp.ndarray>offer.values[0]
        cdef dict options = {}
        cdef Py_ssize_t k
        if cnp.PyArray_SIZE(x) < 2 or offer.given > len(parameters):
            return NotImplemented
        for k in range(1, offer.given + named(offer)):
            name = parameters[k] if k < offer.given else (<tuple>offer.names)[k - offer.given]
            options[name] = <object>offer.values[k]
        if len(options) + 1 < offer.given + named(offer):
            return NotImplemented
        if not self.is_partial:
            kind = options.get("kind")
            if options.get("stable") or not (kind is None or (isinstance(kind, str) and kind[:1] in "qQhH")):
                return NotImplemented
            return self.sort(offer, x, options) if has_plain_keys(x) else self.sort_stably(x, options)
        if cnp.PyArray_SIZE(x) >= LEAST_WORTH_ASKING and only_reads_pivots():
            if not has_negative_zero(view_of(x)) if has_plain_keys(x) else x.dtype.kind != "f":
                return NotImplemented
        return self.partition(offer, x, options) if has_plain_keys(x) else self.partition_by_sorting(offer, x, options)

    cdef sort(self, const Offer* offer, cnp.ndarray x, dict options):
        if not self.gives_indices and not has_negative_zero(view_of(x)):
            return NotImplemented
        keys = plain(x) if self.gives_indices else plain(x).copy("K")
        result = ask_numpy(offer)
        axis = options.get("axis", -1)
        keys = keys.ravel() if axis is None else keys
        ordered = plain(result).reshape(keys.shape) if self.gives_indices else x  # An np.matrix keeps two axes.
        cdef View source = view_of(keys), target = view_of(ordered)
        cdef int along = 0 if axis is None else operator.index(axis) % keys.ndim
        with nogil:
            if self.gives_indices:
                order_indices(source, target, along)
            else:
                order_zeros(source, target, along)
        return result

    cdef partition(self, const Offer* offer, cnp.ndarray x, dict options):
        keys = plain(x) if self.gives_indices else plain(x).copy("K")
        kth = options.get("kth")
        kth = kth.copy() if cnp.PyArray_Check(kth) else kth  # It may be a view of `x`.
        result = ask_numpy(offer)
        axis = options.get("axis", -1)
        keys = keys.ravel() if axis is None else keys
        ordered = plain(result).reshape(keys.shape) if self.gives_indices else x  # An np.matrix keeps two axes.
        cdef View source = view_of(keys), target = view_of(ordered)
        cdef int along = 0 if axis is None else operator.index(axis) % keys.ndim
        length = source.shape[along]
        cdef vector[Index] places = [int(k) % <object>length for k in ([kth] if type(kth) is int else np.ravel(kth))]
        with nogil:
            order_parts(source, target, self.gives_indices, along, places)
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
