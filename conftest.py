import numpy as np
import pytest

import tensorcore as tc

pytest_plugins = ["gpu_fixtures"]


@pytest.fixture(autouse=True, scope="session")
def _names_for_docstring_examples(doctest_namespace):
    doctest_namespace.update(np=np, tc=tc)
