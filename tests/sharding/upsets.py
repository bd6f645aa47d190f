"""Interrupts and forks a process that is using a pool. A fault is a hang, so tests give it a process of its own."""

import contextlib
import faulthandler
import gc
import inspect
import os
import random
import signal
import sys
import threading
import time
import warnings
from pathlib import Path

import numpy as np
from sharding.workloads import eventually

import tensorcore as tc

# Far more than any try takes, even on a busy machine.
PATIENCE_SECONDS = 60


def still_alive():
    faulthandler.dump_traceback_later(PATIENCE_SECONDS, exit=True)


@contextlib.contextmanager
def pool_maker(address):
    """Makes ProcessPools, or with a scheduler's address, DaskPools."""
    still_alive()
    if address is None:
        yield lambda workers=2: tc.ProcessPool(workers, 1)
        return
    import distributed

    with distributed.Client(address, set_as_default=False) as client:
        yield lambda workers=None: tc.DaskPool(client)


class Program:
    """It scatters, queues, writes, waits, gathers and frees."""

    def __init__(self, pool):
        self.pool, self.x = pool, np.arange(12_000.0).reshape(-1, 4)
        self.s, self.counter = tc.shard(self.x, pool), tc.shard(np.zeros(6), pool)

        self.queue()
        self.steps = [self.write, self.scatter, self.queue, self.gather]

    def write(self):
        self.counter += 1

    def scatter(self):
        self.s = tc.shard(self.x, self.pool)

    def queue(self):
        self.total = (self.s + self.x).sum()
        self.total.try_read()

    def gather(self):
        assert float(self.total) == 2 * self.x.sum()

    def run(self):
        for step in self.steps:
            step()

    def check(self):
        assert float(self.s.sum()) == self.x.sum()
        assert len(set(self.counter.read())) == 1, "a write reached only some of the shards"


def interrupt_at_each_step(steps):
    """Raises KeyboardInterrupt once at each place where Python would: as a function begins, and after a call into C."""
    visited, lost, kept = set(), [], []
    sys.unraisablehook = lambda event: lost.append(repr(event.object))

    def profile(frame, event, argument):
        begins = event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR
        place = (event, frame.f_code, frame.f_lasti, frame.f_back.f_code, frame.f_back.f_lasti)
        if (begins or event == "c_return") and place not in visited and frame.f_code is not attempt.__code__:
            visited.add(place)
            raise KeyboardInterrupt

    def attempt(run):
        try:
            sys.setprofile(profile)
            run()
        except KeyboardInterrupt as interrupt:
            kept[:] = [interrupt]  # An interactive interpreter keeps the last traceback, too.
        finally:
            sys.setprofile(None)

    gc.disable()  # The collector would run other libraries' finalizers here.
    for step in steps:
        step()
        count = None
        while count != len(visited):
            count = len(visited)
            still_alive()
            attempt(step)
    assert not lost, f"Ctrl-C was printed and lost in {lost}"
    return len(visited)


def interrupt_calls(address):
    with pool_maker(address) as make, make() as pool:
        program = Program(pool)
        count = interrupt_at_each_step(program.steps)
        program.run()
        program.check()
    return count


def our_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("tensorcore")]


def interrupt_starting_and_closing(address):
    pools = []

    def run():
        pools.append(make(1))
        pools[-1].close()

    with pool_maker(address) as make:
        count = interrupt_at_each_step([run])
        for pool in pools:
            pool.close()
    # A worker process has a thread here for as long as it lives.
    eventually(lambda: gc.collect() >= 0 and not our_threads())
    return count


def interrupt_at_random(address, tries):
    """A timer's signal has Ctrl-C's handler. Returns how many of them arrived as KeyboardInterrupt."""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    chance, caught, left = random.Random(0), 0, tries
    with pool_maker(address) as make:
        while left:
            with make() as pool:
                program = Program(pool)
                program.run()
                began = time.monotonic()
                program.run()
                duration = time.monotonic() - began
                for _ in range(min(left, 100)):
                    still_alive()
                    left -= 1
                    try:
                        signal.setitimer(signal.ITIMER_REAL, chance.uniform(1e-6, duration))
                        while signal.getitimer(signal.ITIMER_REAL)[0]:
                            program.run()
                        time.sleep(0.1)
                    except KeyboardInterrupt:
                        caught += 1
                    program.check()
    return caught


def is_refused(call):
    try:
        call()
    except tc.BackendUnavailableError as error:
        return "after a fork" in str(error)
    return False


def use_in_child(program, device, pending, folder):
    pool, s = program.pool, program.s
    assert (pool.available, pool.devices) == (False, ())
    calls = {
        "read": s.read,
        "try_read": pending.try_read,
        "sum": s.sum,
        "add a local array": lambda: s + program.x,
        "write": lambda: program.counter.write(np.ones(6)),
        "save": lambda: s.save(Path(folder) / "s.npy"),
        "shard": lambda: tc.shard([1], pool),
        "place": lambda: tc.ones(1, device=device),
        "backend": lambda: tc.add(1, 2, backend=pool),
    }
    if pool.name == "dask":
        calls["new pool of the old client"] = lambda: tc.DaskPool(pool._client)
    for name, call in calls.items():
        assert is_refused(call), name
    del program.counter  # Dropping a tensor here must not free the parent's shards.
    pool.close()


def fork_at_random(address, tries, folder):
    """Another thread is using the pool meanwhile. Returns how many children were refused, and then ended."""
    warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
    chance, ended, faults, done = random.Random(0), 0, [], threading.Event()
    threading.excepthook = faults.append
    sys.setswitchinterval(1e-4)  # So that the other threads are caught in mid-step.

    def keep_busy():
        while not done.is_set():
            program.run()

    with pool_maker(address) as make, make() as pool:
        program, device = Program(pool), pool.devices[0]
        thread = threading.Thread(target=keep_busy, daemon=True)
        thread.start()
        for _ in range(tries):
            still_alive()
            pending = program.s + 1
            time.sleep(chance.uniform(0, 0.005))
            if (child := os.fork()) == 0:
                signal.alarm(PATIENCE_SECONDS // 2)
                try:
                    use_in_child(program, device, pending, folder)
                    os._exit(0)
                except BaseException as error:
                    os.write(2, repr(error).encode())
                    os._exit(1)
            assert os.waitpid(child, 0)[1] == 0, "the child hung or failed"
            ended += 1
            assert (pending.read() == program.x + 1).all()
        done.set()
        thread.join()
        program.check()
    assert not faults, faults
    return ended
