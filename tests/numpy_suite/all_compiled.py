"""A plugin that has every statement and loop of SciPy and scikit-learn compiled at once, whatever that costs."""

import collections
import contextlib

import pytest
from source_programs import all_guards, eagerly

import tensorcore as tc
from tensorcore.accelerator.source import sites

_session = contextlib.ExitStack()
_session.enter_context(eagerly(is_picky=False))
_session.enter_context(tc.accelerate(compile=["scipy", "sklearn"]))


def pytest_sessionfinish(session):
    plans = [plan for guard in all_guards() if guard.history for plan in sites.history_of(guard).plans if plan.runs]
    counts = collections.Counter(type(plan).__name__ for plan in plans)
    print(f"\nCompiled and run: {counts['Statements']} runs of statements, and {counts['Loop']} pieces of machine code")
    if len(counts) < 2:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    _session.close()
