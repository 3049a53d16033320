"""Types every command in the manual. `rules` has those of which only the options are checked."""

from contextlib import ExitStack

import pytest

from tests.docs.desk import Desk
from tests.docs.manual import PAGES, Command, examples

EXAMPLES = {
    "; ".join(" ".join(command.words) for command in example): example
    for page in PAGES
    for example in examples(page)
}


@pytest.fixture
def desk(request, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    with ExitStack() as running:
        yield Desk(request, running)


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=[name[:70] for name in EXAMPLES])
def test_it_does_as_the_manual_says(example, desk):
    for command in example:
        desk.type(command)


@pytest.mark.parametrize(
    "text",
    [
        "hanoi solve 3 --from 12//",
        "hanoi run --quickly",
        "hanoi calibrate everything",
        "hanoi hint STATE --why",
        "hanoi dance",
        "python -m tests.benchmarks.nothing",
        "make all",
        "pip install .[kit,wings]",
    ],
)
def test_a_wrong_command_would_be_noticed(text, desk):
    with pytest.raises(Exception):  # noqa: B017, PT011
        desk.type(Command(text))
