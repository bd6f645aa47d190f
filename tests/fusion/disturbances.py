"""Interrupts and forks compilations. It runs as a script, because a failure is a crash or a hang.

Usage: disturbances.py SCENARIO TRIES
"""

import faulthandler
import functools
import gc
import itertools
import os
import random
import signal
import sys
import threading
import time
import warnings

import numpy as np

import tensorcore as tc

PATIENCE = 60  # Seconds, after which a step counts as hung.
X = np.arange(4.0)
numbers = itertools.count(2)


def fuse_anew():
    """Compile and check a function that no cache holds."""
    k = next(numbers)
    assert tc.fuse(lambda x: x * k)(X).tolist() == (X * k).tolist()


def compile_anew():
    """The same for a kernel, whose indirect index makes its first launch compile it again, with checks."""
    ir, k, out = tc.ir, next(numbers), np.zeros(1, "i8")
    x = ir.buffer("x", ir.int64)
    ir.compile(ir.kernel([x], x.index(x.index(0).load()).store(k)))(out)
    assert out[0] == k


def on_another_thread(work):
    """A lock that the main thread has left held stops only the others."""
    done = []
    thread = threading.Thread(target=lambda: done.append(work()), daemon=True)
    thread.start()
    thread.join()
    assert done


def watch_for_a_hang():
    faulthandler.dump_traceback_later(PATIENCE, exit=True)


def random_interrupts(tries):
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    sys.unraisablehook = lambda _: None  # Python drops an interrupt that lands in a weak reference's callback.
    fuse_anew(), compile_anew()
    landed, spans = 0, {}
    while landed < tries:
        watch_for_a_hang()
        work = random.choice([fuse_anew, fuse_anew, compile_anew])
        start = time.perf_counter()
        on_another_thread(work)
        spans[work] = min(spans.get(work, 1), time.perf_counter() - start)
        try:
            signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-6, spans[work]))
            work()
            signal.setitimer(signal.ITIMER_REAL, 0)
        except KeyboardInterrupt:
            landed += 1
    gc.collect()
    fuse_anew(), compile_anew()


def interrupts_in_llvmlite(_):
    """Send a signal as the first of llvmlite's calls returns, then as the second does, and so on."""
    from llvmlite import binding

    fuse_anew()
    countdown = -1

    def count_down():
        nonlocal countdown
        countdown -= 1
        if countdown == 0:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    binding.ffi.register_lock_callback(lambda: None, count_down)
    for position in itertools.count(1):
        watch_for_a_hang()
        try:
            countdown = position
            compile_anew()
        except KeyboardInterrupt:
            gc.collect()
            on_another_thread(fuse_anew)
        else:
            assert position > 10
            return


def in_a_child(*works):
    pid = os.fork()
    if pid == 0:
        faulthandler.register(signal.SIGALRM, chain=True)
        signal.alarm(PATIENCE // 3)
        try:
            for work in works:
                work()
            os._exit(0)
        finally:
            sys.excepthook(*sys.exc_info())
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert status == 0, f"the child hung or failed, with status {status}"


def random_forks(tries):
    rate, stop, running = 0, threading.Event(), threading.Event()
    shared = tc.fuse(lambda x: x + rate)

    def call_shared():
        nonlocal rate
        rate = next(numbers)
        assert shared(X)[0] == rate

    def keep_compiling():
        while running.wait() and not stop.is_set():
            random.choice([call_shared, compile_anew])()

    thread = threading.Thread(target=keep_compiling, daemon=True)
    thread.start()
    os.register_at_fork(after_in_parent=running.clear)  # It leaves the cores to the child.
    for _ in range(tries):
        watch_for_a_hang()
        running.set()
        time.sleep(random.uniform(0, 0.01))
        in_a_child(call_shared, compile_anew)
    assert thread.is_alive()
    stop.set(), running.set()
    thread.join()


def fork_while_paused(work, is_the_place, child):
    """Fork while a thread that runs `work` lingers at the first call that `is_the_place` accepts."""
    reached = threading.Event()

    def linger(frame, event, _):
        if event == "call" and not reached.is_set() and is_the_place(frame.f_code):
            reached.set()
            time.sleep(0.3)

    thread = threading.Thread(target=lambda: (sys.setprofile(linger), work()))
    thread.start()
    reached.wait()
    in_a_child(child)
    thread.join()


def importing(file):
    return lambda code: code.co_name == "<module>" and code.co_filename.endswith(file)


def fork_in_import(_):
    fork_while_paused(lambda: tc.ir, importing("verifier.py"), compile_anew)
    fork_while_paused(lambda: tc.fuse, importing("tracer.py"), fuse_anew)
    fork_while_paused(fuse_anew, importing("executionengine.py"), fuse_anew)


def fork_in_llvm(_):
    from llvmlite import binding

    def holds_the_lock():
        pass

    fuse_anew()
    binding.ffi.register_lock_callback(holds_the_lock, lambda: None)
    for work in (fuse_anew, binding.get_process_triple):  # The second stands for another user of llvmlite.
        fork_while_paused(work, lambda code: code is holds_the_lock.__code__, fuse_anew)


def fork_in_trace(_):
    call = functools.partial(tc.fuse(lambda x: x + 1), X)
    fork_while_paused(call, lambda code: code.co_name == "trace", call)


def fork_in_launch(_):
    fork_while_paused(compile_anew, lambda code: code.co_name == "guarded_code", compile_anew)


def fork_in_borrowing(_):
    compile_anew()
    fork_while_paused(compile_anew, lambda code: code.co_qualname == "Allocation.__init__", compile_anew)


def exit_after_interrupt(_):
    """The compilation that was abandoned is still running when the interpreter exits."""
    from llvmlite import binding

    fuse_anew()
    steps = []

    def interrupt_once():
        steps.append(None)
        if len(steps) == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    binding.ffi.register_lock_callback(interrupt_once, lambda: None)
    try:
        fuse_anew()
    except KeyboardInterrupt:
        return
    raise AssertionError("the interrupt was lost")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
    faulthandler.enable()
    watch_for_a_hang()
    globals()[sys.argv[1]](int(sys.argv[2]))
    faulthandler.cancel_dump_traceback_later()
    print("survived")
