import pytest


@pytest.fixture(autouse=True)
def _needs_the_compiler(require):
    require("llvmlite")
