# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, infer_types=True
# cython: freethreading_compatible=True
"""The accelerator's compiled half: the hooks, and the handlers that answer common calls without running Python.

Loading it changes nothing in NumPy.
"""

import re

import numpy as np

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcmp, memcpy

from tensorcore cimport _kernels
from tensorcore cimport _native as native
from tensorcore._native cimport Context, DType, Index, View

from tensorcore.spec import dtypes

cnp.import_array()
cnp.import_ufunc()

include "../binding/views.pxi"
include "../binding/allocation.pxi"
include "compiled/float_errors.pxi"
include "compiled/call_hook.pxi"
include "compiled/loop_hook.pxi"
include "compiled/kernel.pxi"
include "compiled/elementwise.pxi"
include "compiled/forward.pxi"
include "compiled/stacks.pxi"
include "compiled/memory.pxi"
