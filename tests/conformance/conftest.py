import sys

import pytest

import tensorcore as tc


@pytest.fixture(scope="package")
def two_workers():
    with tc.ProcessPool(2) as pool:
        yield pool


@pytest.fixture(params=["compiled", "built"])
def engine(request, require, monkeypatch):
    """Fused functions run with llvmlite, and as if it were not installed."""
    if request.param == "compiled":
        require("llvmlite")
    else:
        monkeypatch.setitem(sys.modules, "llvmlite", None)
