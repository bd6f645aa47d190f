import os

import pytest

from tensorcore import _kernels, ir


@pytest.fixture
def compiler():
    """`ir.compile`. A missing llvmlite is a reason to skip only outside CI."""
    if not os.environ.get("CI"):
        pytest.importorskip("llvmlite")
    return ir.compile


@pytest.fixture(params=["interpreted", "compiled"])
def run(request):
    """Runs a kernel on its arguments, in each of the two ways."""
    if request.param == "interpreted":
        return ir.interpret
    compiler = request.getfixturevalue("compiler")
    return lambda kernel, *arguments: compiler(kernel)(*arguments)


@pytest.fixture
def generic_compiler(compiler, monkeypatch):
    """`ir.compile`, as on a CPU with none of our vector instruction sets."""

    def compile_generic(kernel):
        with monkeypatch.context() as patch:
            patch.setattr(_kernels, "instruction_set", lambda: "generic")
            return compiler(kernel)

    return compile_generic
