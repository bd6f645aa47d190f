import numpy as np
import pytest

import tensorcore as tc

pytest_plugins = ["gpu_fixtures"]

# The examples in a public name's docstring are found only once that name has loaded.
for name in tc.__all__:
    getattr(tc, name)


@pytest.fixture(autouse=True, scope="session")
def _names_for_docstring_examples(doctest_namespace):
    doctest_namespace.update(np=np, tc=tc)
