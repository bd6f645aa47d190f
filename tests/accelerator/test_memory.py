"""Large results reuse freed memory, within a bound, and no array ever sees another's."""

import tracemalloc

import numpy as np

import tensorcore as tc
from tensorcore._kernels import cached_bytes

MIB = 1 << 20


def test_a_freed_block_serves_the_next_array_of_about_its_size_until_the_end():
    with tc.accelerate():
        address = np.empty(5 * MIB, "u1").ctypes.data
        assert cached_bytes() == 5 * MIB
        again = np.empty(5 * MIB - 1000, "u1")
        assert (again.ctypes.data, cached_bytes()) == (address, 0)
        np.empty(MIB, "u1")
    assert cached_bytes() == 0


def test_the_cache_holds_at_most_256_mib(accelerated):
    arrays = [np.empty(size * MIB, "u1") for size in (300, *range(20, 40))]
    del arrays
    assert 200 * MIB < cached_bytes() <= 256 * MIB


def test_arrays_keep_their_values_however_they_are_made_resized_and_freed():
    rng, live = np.random.default_rng(0), {}
    for _ in range(4):
        with tc.accelerate():
            for _ in range(300):
                slot, size = rng.integers(12), int(2 ** rng.uniform(14, 21))
                assert slot not in live or (live[slot] == slot).all()
                if slot in live and rng.random() < 0.3:
                    live[slot].resize(size, refcheck=False)
                elif rng.random() < 0.3:
                    live[slot] = np.zeros(size, "u1")
                    assert not live[slot].any()
                else:
                    live[slot] = np.empty(size, "u1")
                live[slot][:] = slot
        live[0] = np.zeros(MIB, "u1")


def test_numpy_still_reuses_its_temporaries():
    a = np.ones(MIB)

    def peak():
        tracemalloc.start()
        try:
            a * 2 + 1 - a
            return tracemalloc.get_traced_memory()[1] // a.nbytes
        finally:
            tracemalloc.stop()

    want = peak()
    with tc.accelerate():
        assert peak() == want
