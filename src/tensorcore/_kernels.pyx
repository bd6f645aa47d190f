# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, infer_types=True
# cython: freethreading_compatible=True
"""The binding: it checks a call, makes views of its arrays, releases the GIL and turns C++ errors into exceptions.

Every call of an operation is checked here, whichever device it is for. One on the CPU then runs no Python at all,
once the tables have been asked about its types.
"""

import contextvars
import os
import sys
import threading

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.contextvars cimport get_value
from cpython.object cimport PyObject, PyTypeObject
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport int64_t, uint64_t, uintptr_t
from libc.string cimport memcmp, memcpy
from libcpp cimport bool as cbool
from libcpp.vector cimport vector

from tensorcore cimport _native as native
from tensorcore._native cimport Context, DType, Index, View

from tensorcore._system import at_fork
from tensorcore.spec import dtypes, promotion
from tensorcore.spec.dtypes import UnsupportedError

cnp.import_array()

include "binding/sharing.pxi"
include "binding/views.pxi"
include "binding/settings.pxi"
include "binding/allocation.pxi"
include "binding/results.pxi"
include "binding/code.pxi"
include "binding/panels.pxi"
include "binding/engine.pxi"
include "binding/numbers.pxi"
include "binding/holder.pxi"
include "binding/call.pxi"
include "binding/operation.pxi"
include "binding/elementwise.pxi"
include "binding/product.pxi"
include "binding/contraction.pxi"
include "binding/einsum.pxi"
include "binding/correlation.pxi"
include "binding/factorisation.pxi"
include "binding/operator.pxi"
include "binding/program.pxi"
include "binding/reduction.pxi"
include "binding/fused_guard.pxi"
include "binding/fused_call.pxi"
include "binding/exports.pxi"
