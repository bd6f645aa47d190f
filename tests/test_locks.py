import gc
import random
import signal

import pytest

from tensorcore._locks import Lock


def take_until_interrupted(lock):
    signal.setitimer(signal.ITIMER_REAL, random.uniform(2e-5, 1e-4))
    while True:
        with lock:
            pass


@pytest.mark.posix
def test_an_interrupt_never_leaves_a_lock_held(request):
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGALRM, before))
    gc.disable()  # Python drops an interrupt that lands in a finalizer.
    request.addfinalizer(gc.enable)
    for _ in range(2000):
        lock = Lock()
        with pytest.raises(KeyboardInterrupt):
            take_until_interrupted(lock)
        assert not lock._is_owned()


def test_a_lock_is_held_until_its_outermost_block_ends():
    lock = Lock()
    with lock:
        with lock:
            assert lock._is_owned()
        assert lock._is_owned()
    assert not lock._is_owned()
