import pytest
from random_programs import try_seed
from source_programs import needs_compiling

from tensorcore.accelerator.source.loops.words import Writer

pytestmark = needs_compiling


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_random_programs_do_the_same_when_compiled(first, tmp_path):
    compiled = [try_seed(seed, tmp_path) for seed in range(first, first + 100)]
    assert sum("Loop" in x for x in compiled) > 15
    assert sum("Statements" in x for x in compiled) > 30


def test_they_notice_a_compiler_that_misses_warnings(tmp_path, monkeypatch):
    monkeypatch.setattr(Writer, "suspect", lambda *_, **__: None)
    with pytest.raises(AssertionError, match="seed"):
        list(map(try_seed, range(200), [tmp_path] * 200))
