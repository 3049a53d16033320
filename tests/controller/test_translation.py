import copy
import pickle
import re

import pytest

from calibration.messages import Message, counted, listed, sentences
from controller import translation
from controller.catalogues import parse_catalogue
from controller.errors import DeviceError
from controller.translation import CATALOGUES, in_every_language, translated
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


def test_the_page_names_no_command_for_what_a_button_does_and_no_option():
    # Printing the kit, uploading firmware and exporting G-code are a maker's jobs, at a terminal.
    allowed = r"to run `[^`]*`|`hanoi (kit|firmware)[^`]*`|--gcode"
    texts = [re.sub(allowed, "", entry.id) for entry in source_texts()]
    named = [text for text in texts if re.search(r"`(hanoi|sudo|pip) |[ `]--[a-z]", text)]
    assert named == [], "Reword these, or add a rule to controller/page_wording.py."


def test_advice_is_reworded_for_the_page_but_a_value_is_not():
    advice = Message("Run `hanoi calibrate pegs` again.")
    error = DeviceError(sentences(Message("{name} is bent.", name="`hanoi calibrate`"), advice))
    assert translated(error, "en") == "`hanoi calibrate` is bent. Run the set-up again."
    assert str(error).endswith("Run `hanoi calibrate pegs` again.")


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
