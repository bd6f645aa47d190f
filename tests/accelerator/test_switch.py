"""Turning acceleration on and off is safe, and off means NumPy exactly as it was."""

import multiprocessing
import subprocess
import sys
import threading

import numpy as np
import pytest

import tensorcore as tc
from tensorcore.accelerator import _takeover, switch

# Down a column, NumPy adds float16 in float16 and stops at 2048.
ONES = np.ones((5000, 2), "f2")


def is_on():
    return {2048: False, 5000: True}[ONES.sum(0)[0]]


def test_importing_changes_nothing_and_loads_no_hook():
    code = "import sys, numpy as np, tensorcore; "
    code += "print(np.ones((5000, 2), 'f2').sum(0)[0] == 2048, 'tensorcore.accelerator' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "False"]


def test_it_nests_and_ends_with_the_last_block_in_any_order():
    with tc.accelerate():
        with tc.accelerate():
            assert is_on()
        assert is_on()
    assert not is_on()
    first, second = tc.accelerate(), tc.accelerate()
    for _ in range(2):
        first.__exit__(None, None, None)
    assert is_on()
    second.__exit__(None, None, None)
    assert not is_on()


def test_an_exception_ends_the_block():
    with pytest.raises(KeyError), tc.accelerate():
        raise KeyError
    assert not is_on()


def test_afterwards_no_call_reaches_a_hook_and_numpy_has_the_same_names_and_objects():
    modules = [np, np.linalg, np.ndarray, np.ufunc, np._core.umath, np._core.multiarray]
    before = [dict(vars(module)) for module in modules]
    with tc.accelerate(strict=True):
        during = [dict(vars(module)) for module in modules]
    for old, new in zip(before, during, strict=True):
        assert {name for name in new if new[name] is not old.get(name)} <= {"fft"}  # NumPy imports that on demand.
    counts = [(hook.reached, hook.taken) for hook in switch.hooks()]
    for hook in switch.hooks():
        with np.errstate(all="ignore"), pytest.raises(LookupError):
            switch._check(hook, switch._probe(hook))
    assert [(hook.reached, hook.taken) for hook in switch.hooks()] == counts


def test_a_hook_that_does_not_hold_changes_nothing_and_names_the_version(monkeypatch):
    probe, last = switch._probe, switch.hooks()[-1]
    monkeypatch.setattr(switch, "_probe", lambda hook: list if hook is last else probe(hook))
    with pytest.raises(RuntimeError, match=f"NumPy {np.__version__} is not supported.*{last.name}"):
        tc.accelerate()
    assert not is_on()
    assert not any(hook.live for hook in switch.hooks())


def test_what_cannot_be_hooked_is_refused():
    with pytest.raises(LookupError, match="pointer"):
        _takeover.CallHook("python", is_on, [])
    with pytest.raises(LookupError, match="no loop"):
        _takeover.LoopHook(np.matmul, [np.dtype("f4"), np.dtype("f8"), np.dtype("f4")])


def test_it_is_safe_beside_running_threads():
    x = np.random.default_rng(0).random((200, 200))
    want, stop, failures = np.exp(x) @ x, threading.Event(), []

    def work(cls):
        while not stop.is_set():
            if not np.allclose(np.exp(x.view(cls)) @ x, want, 1e-12, 0):
                failures.append(cls)

    threads = [threading.Thread(target=work, args=(cls,)) for cls in (np.ndarray, np.ma.MaskedArray)]
    for thread in threads:
        thread.start()
    try:
        for _ in range(15):
            with tc.accelerate():
                assert is_on()
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert not failures


@pytest.mark.posix
def test_a_thread_that_starts_later_and_a_forked_child_are_accelerated(accelerated):
    seen = []
    thread = threading.Thread(target=lambda: seen.append(is_on()))
    thread.start()
    thread.join()
    np.exp(np.ones(1_000_000))
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(is_on() + int(np.exp(np.zeros(10**6)).mean()))
    )
    child.start()
    child.join(60)
    assert (seen, child.exitcode) == ([True], 2)


def test_the_ipython_extension_turns_it_on_and_off():
    shell = object()
    tc.load_ipython_extension(shell)
    try:
        assert is_on()
    finally:
        tc.unload_ipython_extension(shell)
    assert not is_on()


def test_one_acceleration_can_be_entered_again_and_within_itself():
    def is_on():
        return np.ones((5000, 2), "f2").sum(0)[0] == 5000

    acceleration = tc.accelerate()
    for _ in range(2):
        with acceleration:
            with acceleration:
                assert is_on()
            assert is_on()
        assert not is_on()
