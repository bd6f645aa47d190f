"""A pytest plugin: the tests of NumPy's that fail when it is accelerated, and a limit on how many may."""

import numpy as np
import pytest

MOST_FAILING = 1 / 1000

# By the test's class and name. None fails for a wrong value.
REASONS = {
    "TestMethods::test_partition_iterative": "it expects one order between the pivots, which NumPy does not promise",
    "TestDotFamilyFallback::test_failed_conversion_keeps_dtype_alive": (
        "it counts how often an operand is converted, and the references to its dtype"
    ),
}


def pytest_sessionstart():
    # Down a column, NumPy alone adds float16 in float16 and stops at 2048.
    assert np.ones((5000, 2), "f2").sum(0)[0] == 5000, "NumPy is not accelerated"


def pytest_collection_modifyitems(items):
    for item in items:
        name = item.nodeid.partition("::")[2]
        if reason := REASONS.get(name) or REASONS.get(name.partition("[")[0]):
            item.add_marker(pytest.mark.xfail(reason=f"accelerated: {reason}"))


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    failed = [report for report in reporter.stats.get("xfailed", []) if report.wasxfail.startswith("accelerated")]
    passed = len(reporter.stats.get("passed", []))
    reporter.write_line(f"\nNumPy {np.__version__}: {passed} passed, and {len(failed)} failed for a listed reason")
    if len(failed) > MOST_FAILING * passed:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
