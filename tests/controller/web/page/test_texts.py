import re
from pathlib import Path

import controller.web
from controller.puzzle import Rules
from controller.web.routes.text_routes import english_texts
from sim.faults.schedule import FAULTS

PAGE = Path(controller.web.__file__).with_name("page")
SCRIPTS = "".join(path.read_text("utf-8") for path in PAGE.rglob("*.js"))


def leaves(key, texts):
    if isinstance(texts, dict) and texts.keys() != {"one", "other"}:
        for name, inner in texts.items():
            yield from leaves(f"{key}.{name}".lstrip("."), inner)
    else:
        yield key, texts if isinstance(texts, str) else texts["other"]


def test_every_text_that_is_asked_for_exists():
    wanted = set(re.findall(r'\bt\("([\w.-]+)"', SCRIPTS))
    wanted |= {f"faults.{name}" for name in FAULTS} | {f"rules.{rules}.text" for rules in Rules}
    assert wanted - dict(leaves("", english_texts())).keys() == set()


def test_each_text_that_speaks_of_the_boards_pegs_has_another_for_the_mat():
    texts = dict(leaves("", english_texts()))
    # These sections teach with pegs whatever the board, or are for pages that need pegs.
    others = ("lesson.", "worksheet.", "setup.", "follow.", "marking.", "faults.lodge")
    with_pegs = {key for key, text in texts.items() if re.search(r"(?i)(?<!{)\bpegs?\b", text)}
    for_mat = {key.removeprefix("mat.") for key in texts if key.startswith("mat.")}
    assert {key for key in with_pegs if not key.startswith(others)} <= for_mat <= texts.keys()


def test_no_script_turns_text_into_markup():
    assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|eval\(", SCRIPTS)
