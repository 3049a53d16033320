import re
from pathlib import Path

import controller.web
from controller.puzzle import Rules
from controller.web.routes.text_routes import english_texts
from sim.faults.schedule import FAULTS

PAGE = Path(controller.web.__file__).with_name("page")
SCRIPTS = "".join(path.read_text("utf-8") for path in PAGE.rglob("*.js"))


def placeholders():
    def walk(key, texts):
        if isinstance(texts, dict) and texts.keys() != {"one", "other"}:
            for name, inner in texts.items():
                yield from walk(f"{key}.{name}".lstrip("."), inner)
        else:
            yield key, set(re.findall(r"\{(\w+)\}", str(texts)))

    return dict(walk("", english_texts()))


def test_every_text_that_is_asked_for_exists():
    wanted = set(re.findall(r'\bt\("([\w.-]+)"', SCRIPTS))
    wanted |= {f"faults.{name}" for name in FAULTS} | {f"rules.{rules}.text" for rules in Rules}
    assert wanted - placeholders().keys() == set()


def test_no_script_turns_text_into_markup():
    assert not re.search(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|eval\(", SCRIPTS)
