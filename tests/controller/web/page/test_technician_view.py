import zipfile
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from controller.puzzle import Move, Rules
from controller.show.commands import VisitorButton
from controller.show.events import Event
from controller.show.status import Mode, Phase
from controller.technician import routes
from controller.technician.services import Services
from controller.translation import use_added_languages
from tests.controller.technician.samples import logo, po
from tests.controller.web.stages import FakeStage

MARKUP = "<img src=x onerror=alert(1)> {peg} &amp;"
VOICES = """
window.spoken = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => [
  { name: "online", lang: "en-US", localService: false, default: true },
  { name: "own", lang: "en_GB", localService: true },
];
speechSynthesis.speak = ({ text, voice }) => spoken.push(`${voice.name}: ${text}`);
"""


class InstalledStage(FakeStage):
    is_open, is_being_set_up = True, False
    installed = property(lambda self: self.services.installation.for_visitors(), lambda *_: None)

    def __init__(self, folder, **options):
        super().__init__(**options)
        self.services = Services(self, folder, None, None)
        self.services.jobs = SimpleNamespace(ask=lambda job: job())

    def forget_choices(self):
        pass

    def score(self, moves, rules=Rules.CLASSIC):
        details = {
            "mode": Mode.TAP,
            "rules": rules,
            "state": ((3, 2, 1), (), ()),
            "moves": moves,
            "shortest": 7,
        }
        for name in ("game", "solved"):
            self.services.installation.scoreboard.hear(Event(name, "", details))


@pytest.fixture
def stage(tmp_path):
    stage = InstalledStage(tmp_path / "data")
    with stage.services.running():
        yield stage
    use_added_languages(tmp_path / "nowhere")


@pytest.fixture
def view(visit, stage):
    return lambda name: visit(routes.router(stage.services), stage=stage, view=name)


def choose(page, button, name, data):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def test_the_look_reaches_a_wall_that_is_already_open_and_its_text_stays_text(view):
    wall, page = view("audience"), view("operator")
    page.get_by_role("link", name="Technician").click()
    page.get_by_role("textbox", name="Title").fill(MARKUP)
    page.get_by_role("textbox", name="Accent colour").fill("#000080")
    page.keyboard.press("Enter")
    expect(page.locator(".look")).to_contain_text("too dark to read")
    choose(page, "Choose a picture", "logo.png", logo())
    choose(
        page,
        "Add a language",
        "pt_BR.po",
        po(("shell", "Watch", MARKUP), ("shell", "Play", "<b>Jogar</b>")),
    )
    expect(page.locator(".languages li")).to_contain_text("One translation is not used")

    expect(wall.locator("h1")).to_have_text(MARKUP)
    expect(wall.locator("h1 img")).to_have_js_property("naturalHeight", 132)
    assert wall.title() == MARKUP
    assert (
        wall.evaluate("getComputedStyle(document.body).getPropertyValue('--accent')") == "#8f8fff"
    )
    wall.get_by_role("combobox", name="Language").select_option("pt-BR")
    expect(wall.locator("nav a")).to_have_text(["Watch", "<b>Jogar</b>", "Learn", "Operator"])
    page.locator(".languages li button").dblclick()
    expect(wall.locator("nav")).to_contain_text("Play")


def test_the_screen_a_key_and_a_gamepad_wake_the_arm_only_while_it_waits(view, stage):
    page = view("audience")
    page.get_by_role("button", name="Turn the sound off").click()
    page.keyboard.press("Space")
    assert page.request.post(page.url.replace("#audience", "api/start")).json() == {
        "started": False
    }
    stage.set(phase=Phase.WAITING)
    button = page.get_by_role("button", name="Start the arm")
    expect(button).to_be_visible()
    gamepad = "navigator.getGamepads = () => [null, { buttons: [{ pressed: true }] }]; 0"
    for press in (
        lambda: page.keyboard.press("Space"),
        lambda: page.evaluate(gamepad),
        button.click,
    ):
        with page.expect_response("**/api/start"):
            press()

    page.locator("#stop").focus()
    with page.expect_response("**/api/stop"):
        page.keyboard.press("Space")
    expect(button).to_be_hidden()
    assert stage.commands == [VisitorButton.WAKE] * 3


def test_narration_is_spoken_only_when_switched_on_and_by_a_local_voice(view, stage):
    page = view("audience")
    page.evaluate(f"() => {{ {VOICES} }}")
    stage.set(move=Move(1, 0, 2))
    expect(page.locator(".narration")).to_contain_text("Disk 1")
    page.wait_for_timeout(400)
    stage.set(move=Move(2, 0, 1))
    expect(page.locator(".narration")).to_contain_text("Disk 2")
    assert page.evaluate("spoken") == []
    stage.services.installation.change({"speaks": True})
    page.wait_for_function("() => spoken.length")
    assert page.evaluate("spoken") == ["own: Disk 2 goes from A to B"]


def test_the_wall_lists_the_best_scores_until_staff_hide_them(view, stage):
    page = view("audience")
    for moves in (9, 7):
        stage.score(moves)
    expect(page.locator("#strip li strong")).to_have_text(["7 moves in 0:00", "9 moves in 0:00"])
    stage.services.installation.change({"shows_scores": False})
    expect(page.locator("#strip")).to_be_hidden()


def test_a_backup_is_downloaded_and_restored_after_a_yes(view, stage):
    stage.services.installation.change({"title": "Before"})
    page = view("technician")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a backup").click()
    path = download.value.path()
    assert "exhibit.toml" in zipfile.ZipFile(path).namelist()
    stage.services.installation.change({"title": "After"})

    choose(page, "Choose a backup", "b.zip", path.read_bytes()[:-30])
    expect(page.locator(".backup .outcome")).to_contain_text("cut short")
    assert "400" in page.complaints.pop()
    choose(page, "Choose a backup", "b.zip", path.read_bytes())
    expect(page.locator(".question")).to_contain_text("It will restore the exhibit's settings.")
    expect(page.locator("h1")).to_have_text("After")
    page.get_by_role("button", name="Restore it").click()
    expect(page.locator(".backup .outcome")).to_contain_text("What was replaced is kept in")
    expect(page.get_by_role("textbox", name="Title")).to_have_value("Before")
    assert stage.services.places.pause_latch.is_set
