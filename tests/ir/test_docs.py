import re
from pathlib import Path

import numpy as np

import tensorcore as tc

PAGE = Path(__file__).parents[2] / "docs" / "ir.md"


def test_the_manuals_examples_run_and_its_tiled_matmul_matches_matmul(compiler):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(example, names)
    rng = np.random.default_rng(0)
    a, b = rng.standard_normal((36, 130), "float32"), rng.standard_normal((130, 48), "float32")
    c = np.empty((36, 48), "float32")
    names["matmul"](a, b, c)
    np.testing.assert_allclose(c, tc.matmul(a, b), atol=1e-4)
    assert "llvm.fma.v16f32" in names["matmul"].source
