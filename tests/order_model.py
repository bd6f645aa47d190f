"""The summation orders, as slow and plain as they can be written. This is the specification of every result's bits.

Each function takes values that are already in the accumulator's type, and works on all results at once.
"""

from fractions import Fraction

import numpy as np

BLOCK, SPAN = 256, 4096
LANES, CHUNK = 32, 1024


def fma(a, b, c):
    """a * b + c with one rounding, for finite values."""
    a, b, c = np.broadcast_arrays(a, b, c)
    if a.dtype == np.float64:
        exact = np.vectorize(lambda x, y, z: float(Fraction(x) * Fraction(y) + Fraction(z)), otypes=[float])
        return exact(a, b, c)
    # The product is exact in float64. Rounding the sum to odd keeps the second rounding from going astray.
    product, addend = a.astype(float) * b, c.astype(float)
    total = np.asarray(product + addend)
    virtual = total - product
    error = (product - (total - virtual)) + (addend - virtual)
    is_even = total.view(np.int64) % 2 == 0
    return np.where((error != 0) & is_even, np.nextafter(total, np.copysign(np.inf, error)), total).astype(a.dtype)


def make_complex(real, imaginary):
    result = np.empty(np.shape(real), np.result_type(real, np.complex64))
    result.real, result.imag = real, imaginary
    return result


def multiply(a, b):
    """A complex product rounds each of its four real products."""
    if not np.iscomplexobj(a):
        return a * b
    return make_complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def tree(leaves, combine=np.add):
    """The left child takes the largest power of two that leaves something for the right."""
    if len(leaves) == 1:
        return leaves[0]
    left = 1 << (len(leaves) - 1).bit_length() - 1
    return combine(tree(leaves[:left], combine), tree(leaves[left:], combine))


def _in_lanes(count, start, step, combine):
    """Value i of a chunk joins lane i % 32; the lanes fold in halves; the chunks merge in the tree."""
    chunks = []
    for first in range(0, max(count, 1), CHUNK):
        lanes = [start] * LANES
        for i in range(first, min(count, first + CHUNK)):
            lanes[i % LANES] = step(lanes[i % LANES], i)
        while len(lanes) > 1:
            half = len(lanes) // 2
            lanes = [combine(lanes[i], lanes[i + half]) for i in range(half)]
        chunks.append(lanes[0])
    return tree(chunks, combine)


def sum_last_axis(x):
    """Lanes start at +0, so a sum that comes out zero is +0."""
    return _in_lanes(x.shape[-1], np.zeros(x.shape[:-1], x.dtype), lambda lane, i: lane + x[..., i], np.add)


def prod_last_axis(x):
    """While no partial product leaves the range. A factor of exactly 1 is skipped, for the sake of complex zeros."""

    def times(a, b):
        return np.where(a == 1, b, np.where(b == 1, a, multiply(a, b)))

    return _in_lanes(x.shape[-1], np.ones(x.shape[:-1], x.dtype), lambda lane, i: times(lane, x[..., i]), times)


def dot_last_axis(x, v):
    """Real terms are fused into their lane, and complex terms are rounded first. A zero result is +0."""

    def step(lane, i):
        return lane + multiply(x[..., i], v[i]) if np.iscomplexobj(x) else fma(x[..., i], v[i], lane)

    return _in_lanes(len(v), np.zeros(x.shape[:-1], x.dtype), step, np.add) + 0


def _chain(a, b):
    total = np.zeros((a.shape[0], b.shape[1]), a.dtype)
    for k in range(a.shape[1]):
        total = fma(a[:, k, None], b[k], total)
    return total


def _block(a, b):
    if not np.iscomplexobj(a):
        return _chain(a, b)
    return make_complex(
        _chain(a.real, b.real) - _chain(a.imag, b.imag), _chain(a.real, b.imag) + _chain(a.imag, b.real)
    )


def matrix_product(a, b):
    """One chain from +0 for each block of K; a span's blocks fold left; the spans merge in the tree."""
    spans = []
    for span in range(0, max(len(b), 1), SPAN):
        total = _block(a[:, span : span + BLOCK], b[span : span + BLOCK])
        for k in range(span + BLOCK, min(len(b), span + SPAN), BLOCK):
            total = total + _block(a[:, k : k + BLOCK], b[k : k + BLOCK])
        spans.append(total)
    return tree(spans)


def gemm(product, c, alpha, beta):
    """Two rounded products and a rounded sum. A factor of 1 is skipped, and with beta = 0 so is c."""
    scaled = product if alpha == 1 else multiply(product, product.dtype.type(alpha))
    if beta == 0:
        return scaled
    return scaled + (c if beta == 1 else multiply(c, product.dtype.type(beta)))
