import textwrap

import pytest
from source_programs import Program, eagerly


@pytest.fixture
def program(tmp_path):
    """Makes a `Program` of some text, whose sites are all compiled at once."""
    made = []

    def make(text):
        made.append(Program(textwrap.dedent(text), tmp_path))
        return made[-1]

    with eagerly():
        yield make
    for each in made:
        each.forget()
