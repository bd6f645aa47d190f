"""Large results reuse freed memory, within a bound, and no array ever sees another's."""

import tracemalloc

import numpy as np
import pytest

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
    for _ in range(3):
        arrays = [np.empty(size * MIB, "u1") for size in (300, *range(20, 40))]
        del arrays
    assert 200 * MIB < cached_bytes() <= 256 * MIB


def test_a_large_block_is_kept_only_once_its_size_has_come_again(accelerated):
    np.empty(240 * MIB, "u1")
    assert cached_bytes() == 0
    np.empty(240 * MIB, "u1")
    assert cached_bytes() == 240 * MIB


@pytest.mark.parametrize("make", [np.empty, np.zeros])
def test_arrays_that_grow_leave_no_trail(accelerated, make):
    for size in range(2, 100):
        for _ in range(3):
            np.empty(size * MIB, "u1")
        assert cached_bytes() <= (size * 9 // 8 + 17) * MIB
    _live = make(200 * MIB, "u1")
    assert cached_bytes() <= 16 * MIB


def test_a_loop_keeps_each_of_its_sizes(accelerated):
    for _ in range(5):
        np.zeros(100 * MIB, "u1")
        for size in (80, 40, 20):
            np.empty(size * MIB, "u1")
    assert cached_bytes() == 140 * MIB


def test_a_block_that_is_no_longer_asked_for_is_given_up(accelerated):
    for size in [100] * 2 + [1] * 2000:
        np.empty(size * MIB, "u1")
    assert cached_bytes() == MIB


@pytest.mark.posix
@pytest.mark.parametrize(
    ("before", "after", "allocation"),
    [
        ("limit()", "", "np.zeros(300 << 20, 'u1')"),
        ("limit()", "", "bytearray(300 << 20)"),
        ("", "limit()", "np.zeros(300 << 20, 'u1')"),
        ("", "limit()", "np.ones(1, 'u1').resize(300 << 20, refcheck=False)"),
    ],
)
def test_what_is_kept_never_makes_an_allocation_fail(run_python, before, after, allocation):
    code = f"""
        import resource, psutil
        tc.accelerate()
        most = psutil.Process().memory_info().vms + (400 << 20)
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (most, most))
        {before}
        for _ in range(3):
            np.empty(240 << 20, "u1")
        {after}
        {allocation}
        print("done")
    """
    assert run_python(code) == "done"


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
