"""TENSORCORE_TRACE shows a developer which way each product and reduction goes."""

import re

SCRIPT = """
    import os
    os.dup2(1, 2)
    tc.matmul(np.ones((4, 5), "f4"), np.ones((5, 6), "f4"))
    tc.matmul(np.ones((300, 300)), np.ones((300, 300)))
    tc.sum(np.ones((1000, 3), "f4"), axis=0)
"""


def test_the_trace_names_each_route_and_plan(run_python):
    expected = r"""tensorcore: matmul float32\[4,5\] float32\[5,6\]: small
tensorcore: matmul float64\[300,300\] float64\[300,300\]: planned
tensorcore: plan: blocked \d+x\d+x\d+.*
tensorcore: reduce float32\[1000,3\]: sum
tensorcore: plan: dense 3"""
    assert re.fullmatch(expected, run_python(SCRIPT, TENSORCORE_TRACE="1", TENSORCORE_NUM_THREADS="1"))


def test_nothing_is_printed_unless_it_is_asked_for(run_python):
    assert run_python(SCRIPT) == run_python(SCRIPT, TENSORCORE_TRACE="0") == ""
