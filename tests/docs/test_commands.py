"""Types every command in the manual. `rules` has those of which only the options are checked."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from tests.docs import rules
from tests.docs.desk import Desk
from tests.docs.manual import PAGES, Command, examples
from tests.support.long_cases import only_quick

EXAMPLES = {
    "; ".join(" ".join(command.words) for command in example): example
    for page in PAGES
    for example in examples(page)
}


def after_hanoi(command):
    """Gives the words that a command passes to `hanoi`, if it runs that."""
    words = command.words
    return next(
        (words[at + 1 :] for at, word in enumerate(words) if Path(word).name == "hanoi"), []
    )


def is_quick(example):
    """The README's demo counts as quick, since it is the first thing that a newcomer types."""
    typed = [after_hanoi(command) for command in example if not command.is_measured]
    return not any(words != ["demo"] and rules.simulates_a_station(words) for words in typed)


QUICK = [name for name, example in EXAMPLES.items() if is_quick(example)]


@pytest.fixture
def desk(request, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    with ExitStack() as running:
        yield Desk(request, running)


@pytest.mark.parametrize("name", only_quick(QUICK, among=EXAMPLES), ids=lambda name: name[:70])
def test_it_does_as_the_manual_says(name, desk):
    for command in EXAMPLES[name]:
        desk.type(command)


@pytest.mark.parametrize(
    "name", [name for name in EXAMPLES if name not in QUICK], ids=lambda name: name[:70]
)
def test_the_options_of_a_long_example_exist(name, desk):
    for command in filter(after_hanoi, EXAMPLES[name]):
        desk.type(replace(command, is_measured=True))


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
