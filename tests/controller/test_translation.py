import copy
import pickle
import re

import pytest

from calibration.messages import Message, counted, listed, sentences
from controller import translation
from controller.catalogues import parse_catalogue
from controller.errors import DeviceError
from controller.translation import CATALOGUES, FOR_TERMINAL, in_every_language, translated
from firmware_protocol.errors import LinkError
from tests.support.catalogues import read_catalogue, source_texts

FRENCH = """
msgid "Peg {peg} is {distance_mm:.1f} mm out: {cause}"
msgstr "Tige {peg}, {distance_mm:.1f} mm : {cause}"

msgid "{port} has gone."
msgstr "{port} a disparu."

msgid "{first} and {last}"
msgstr "{first} et {last}"
"""


@pytest.fixture
def french(tmp_path, monkeypatch):
    def forget():
        translation._our_languages.cache_clear()
        translation._our_catalogue.cache_clear()

    (tmp_path / "fr.po").write_text(FRENCH, "utf-8")
    monkeypatch.setattr(translation, "CATALOGUES", tmp_path)
    forget()
    yield
    forget()


@pytest.mark.parametrize("path", sorted(CATALOGUES.glob("*.po")), ids=lambda path: path.stem)
def test_each_language_has_every_text_as_it_is_now_worded(path):
    wanted = {(entry.context, entry.id) for entry in source_texts() if entry.id}
    known = {(e.context, e.id): e.string for e in read_catalogue(path) if e.id and e.string}
    assert known.keys() == wanted, "Run `python -m tests.support.catalogues`, and fill the gaps."


@pytest.mark.parametrize("path", sorted(CATALOGUES.glob("*.po")), ids=lambda path: path.stem)
def test_each_translation_has_the_placeholders_of_its_template(path):
    assert parse_catalogue(path.read_bytes()).refused == ()


def test_a_message_names_a_command_or_an_option_only_in_brackets():
    # What only a terminal can do is left to somebody who has one.
    texts = [e.id for e in source_texts() if "hoever looks after this computer" not in e.id]
    command = re.compile(r"`(hanoi|sudo|pip) |[ `]--[a-z]")
    named = [text for text in texts if command.search(FOR_TERMINAL.sub("", text))]
    assert named == [], "Write as in: Teach the pegs again (`hanoi calibrate pegs`)."


@pytest.mark.parametrize("path", sorted(CATALOGUES.glob("*.po")), ids=lambda path: path.stem)
def test_each_translation_keeps_the_terminals_part_in_brackets(path):
    for (_, english), text in parse_catalogue(path.read_bytes()).texts.items():
        assert len(FOR_TERMINAL.findall(text)) == len(FOR_TERMINAL.findall(english)), english


def test_the_page_leaves_the_terminals_part_out_of_a_message_but_not_out_of_a_value():
    advice = Message("Raise it (`hanoi kit --riser {height_mm:g}`).", height_mm=5)
    error = DeviceError(sentences(Message("{name} is low.", name="A (`--b`)"), advice))
    assert translated(error, "en") == "A (`--b`) is low. Raise it."
    assert str(error).endswith("Raise it (`hanoi kit --riser 5`).")
    assert translated(LinkError("Choose a port (`--port`)."), "en") == "Choose a port."


def test_values_and_errors_inside_a_message_are_translated_too(french):
    cause = LinkError("{port} has gone.", port="{COM3}")
    message = Message(
        "Peg {peg} is {distance_mm:.1f} mm out: {cause}",
        peg=listed("ABC"),
        distance_mm=2,
        cause=cause,
    )
    assert in_every_language(DeviceError(message)) == {
        "en": "Peg A, B and C is 2.0 mm out: {COM3} has gone.",
        "fr": "Tige A, B et C, 2.0 mm : {COM3} a disparu.",
    }


def test_what_a_language_lacks_is_said_in_english(french):
    text = sentences(counted("One disk.", "{count} disks.", 2), "", "Plain {words}.")
    assert translated(text, "fr") == translated(text, "../xx") == "2 disks. Plain {words}."


def test_a_copy_can_still_be_translated(french):
    message = Message("{port} has gone.", port="COM3")
    for again in (copy.deepcopy(message), pickle.loads(pickle.dumps(message))):
        assert translated(again, "fr") == "COM3 a disparu."
