"""The audience's, the player's and the operator's views in a real browser, on a scripted stage."""

from dataclasses import replace
from urllib.parse import urlsplit

from playwright.sync_api import expect

from controller.control.loop import Health
from controller.control.mover import Posture
from controller.motion.pace import Pace
from controller.puzzle import Move, Rules
from controller.show.commands import Adjust, Begin, OperatorButton, Tap, VisitorButton
from controller.show.status import Game, Help, Mode, Phase
from controller.web.access.pin import Gate, PinFile
from controller.web.routes import lesson_routes
from tests.controller.web.stages import FakeStage, serving

DROPPED = Help("off-peg", "", 2, 2, seen=((3,), (1,), ()), wanted=((3,), (1,), (2,)))
COUNT_CHIMES = """() => {
  window.bells = 0;
  OscillatorNode.prototype.start = OscillatorNode.prototype.stop = () => (window.bells += 0.5);
}"""


def says(page, words):
    expect(page.locator(".narration")).to_contain_text(words)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def arrives(page, received, wanted):
    for _ in range(1200):
        if received:
            break
        page.wait_for_timeout(50)
    assert received == [wanted]
    received.clear()


def drag(page, source, target):
    page.get_by_role("button", name=f"Peg {source}").hover()
    page.mouse.down()
    box = page.get_by_role("button", name=f"Peg {target}").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()


def test_the_audience_follows_a_game_and_its_troubles(visit):
    stage = FakeStage(simulated=True)
    page = visit(lesson_routes.router, stage=stage)
    expect(page.locator(".camera figcaption")).to_have_text("Simulated")
    game = Game(1, moves=2, shortest=7, moves_left=5, tally=(1, 1, 0))
    stage.set(state=((3,), (2,), (1,)), move=Move(1, 2, 1), game=game, seconds_per_move=13)
    says(page, "Disk 1 goes from C to B")
    expect(page.locator(".board")).to_have_attribute("data-state", "3/2/1")
    expect(page.locator(".figure .number")).to_have_text(["2 / 7", "1:05"])
    expect(page.locator(".marks .verified")).to_have_count(2)
    expect(page.get_by_label("Disk 2 has moved once")).to_be_visible()

    stage.tell("replan", disks=[2], moves=9)
    stage.tell("plan", moves=9)
    says(page, "Someone moved disk 2. New plan: 9 moves")
    press(page, "中文")
    says(page, "有人动了 2 号盘")
    press(page, "English")

    page.evaluate(COUNT_CHIMES)
    stage.set(phase=Phase.NEEDS_HELP, help=DROPPED, move=None)
    says(page, "Disk 2 is off its peg")
    expect(page.locator(".peg.lit")).to_contain_text("CDisk 2 here")
    page.wait_for_function("() => window.bells === 4")

    press(page, "STOP")
    expect(page.locator("#alarm")).to_contain_text("Stopped")
    page.wait_for_function("() => window.bells === 7")
    assert stage.stop.pressed
    press(page, "Open the jaws")
    arrives(page, stage.commands, VisitorButton.OPEN_JAWS)

    stage.stop.clear()
    expect(page.locator(".rod:visible")).to_have_count(3)
    stage.is_mat = True
    says(page, "Disk 2 is out of place")
    expect(page.locator(".rod:visible")).to_have_count(0)

    stage.set(phase=Phase.OFFLINE, cause="arm", help=None)
    expect(page.locator("main.lesson .board").first).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#alarm")).to_contain_text("Stopped")
    stage.set(phase=Phase.PAUSED, cause=None)
    expect(page.locator("main.audience")).to_be_visible()


def test_a_visitor_plays_by_touch_keyboard_and_drag(visit):
    stage = FakeStage()
    page = visit(stage=stage, view="play", size=(390, 844), has_touch=True)
    expect(page.get_by_role("button", name="Scramble it")).to_be_disabled()
    expect(page.locator(".mischief")).to_be_hidden()
    press(page, "One way")
    press(page, "Steer the arm")
    arrives(page, stage.commands, Begin(Mode.TAP, Rules.CYCLIC, fresh_tower=True))

    stage.set(phase=Phase.CHOOSING, mode=Mode.TAP)
    says(page, "Your move")
    assert page.evaluate("() => view.scrollWidth <= view.clientWidth")
    for peg in "AC":
        page.get_by_role("button", name=f"Peg {peg}").tap()
    arrives(page, stage.commands, Tap(0, 2))
    stage.tell("illegal", cause="route", **{"from": "A", "to": "C"})
    says(page, "These rules forbid A to C")
    for peg in "AB":
        page.get_by_role("button", name=f"Peg {peg}").press("Enter")
    arrives(page, stage.commands, Tap(0, 1))
    drag(page, "A", "B")
    arrives(page, stage.commands, Tap(0, 1))

    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    stage.tell("hint")
    stage.set(hint=Move(1, 0, 1), game=replace(stage.status.game, can_undo=True))
    says(page, "Try disk 1 from A to B")
    for name in ("hint", "undo", "finish"):
        press(page, name)
        arrives(page, stage.commands, VisitorButton(name))
    stage.set(phase=Phase.SOLVED, hint=None, game=replace(stage.status.game, moves=9))
    says(page, "Solved in 9 moves!The shortest way takes 7 moves.")

    stage.controls, stage.is_simulated = FakeStage(simulated=True).controls, True
    stage.set(phase=Phase.YOUR_TURN, mode=Mode.TURNS)
    says(page, "Your turn")
    drag(page, "A", "C")
    arrives(page, stage.controls.deeds, (0, 2))
    press(page, "my hands are clear")
    arrives(page, stage.commands, VisitorButton.DONE)
    stage.set(phase=Phase.PLAYING)
    says(page, "Hands off")
    press(page, "Drop a disk")
    arrives(page, stage.controls.deeds, "drop")


def test_the_operator_sets_a_pin_runs_the_show_and_leaves_it_locked(visit):
    stage = FakeStage()
    stage.notices = ["<img src=x> is not a port"]
    stage.set(health=Health((31.0, 52.0), bad_exchanges=3))
    page = visit(stage=stage, gate=Gate(PinFile()))
    for name in ["2", "7", "1", "8", "OK"]:
        press(page, name)
    page.get_by_label("PIN").fill("2718")
    page.get_by_label("PIN").press("Enter")
    expect(page.locator(".health")).to_contain_text("3 replies lost")
    expect(page.locator(".servo").last).to_contain_text("52 °C")
    expect(page.locator(".notices li")).to_have_text(stage.notices)

    stage.set(phase=Phase.NEEDS_HELP, help=DROPPED)
    expect(page.locator(".fix .board").last).to_have_attribute("data-state", "3/1/2")
    press(page, "Play without that disk")
    arrives(page, stage.commands, OperatorButton.DO_WITHOUT)
    press(page, "Pause")
    arrives(page, stage.commands, OperatorButton.PAUSE)
    expect(page.get_by_role("button", name="End the visitor's game")).to_have_count(0)
    stage.set(phase=Phase.PAUSED, pausing=True, help=None, mode=Mode.TAP)
    for name, command in [
        ("End the visitor's game", OperatorButton.END_GAME),
        ("One move", OperatorButton.STEP),
        ("Park", OperatorButton.PARK),
        ("Start", OperatorButton.START),
        ("Fast", Adjust(pace=Pace.FAST)),
        ("Yes", Adjust(hands_on_allowed=True)),
    ]:
        press(page, name)
        arrives(page, stage.commands, command)
    press(page, "STOP")
    press(page, "Clear the stop")
    arrives(page, stage.commands, OperatorButton.CLEAR_STOP)

    expect(page.locator(".care h3")).to_have_text("Maintenance")
    press(page, "Check the station")
    expect(page.locator(".care li").last).to_contain_text("WarningCamera: Dim. Add a lamp.")
    expect(page.locator(".overall")).to_contain_text("read the warnings")
    expect(page.locator(".overall")).to_be_in_viewport()
    expect(page.locator(".care li time")).to_have_count(1)
    with page.expect_download() as download:
        press(page, "Spreadsheet")
    assert download.value.path().read_bytes() == b"the day as csv"

    with page.expect_response("**/api/lock"):
        page.get_by_role("link", name="Watch").click()
    page.get_by_role("link", name="Operator").click()
    page.get_by_label("PIN").fill("2718")
    press(page, "OK")
    says(page, "The stop button was pressed")


def test_the_operator_is_told_only_what_is_so_and_a_double_tap_counts_once(visit):
    stage = FakeStage()
    stage.still = None
    stage.set(phase=Phase.STARTING)
    page = visit(stage=stage, view="operator")
    devices = page.locator(".health .verdict")
    expect(devices).to_have_text(["ArmWaiting for an answer", "CameraWaiting for an answer"])
    stage.set(phase=Phase.OFFLINE, cause="camera", posture=Posture.PARKED)
    expect(devices).to_contain_text(["Connected", "Not connected"])
    expect(page.locator(".posture")).to_contain_text("may be switched off")
    stage.set(phase=Phase.COUNTDOWN, cause=None, countdown_s=3)
    expect(page.locator(".posture")).to_contain_text("Do not switch it off")

    stage.set(phase=Phase.PLAYING, move=Move(2, 0, 1))
    stage.tell("set-down", disk=2, to="B")
    says(page, "Putting disk 2 down on B")
    stage.set(move=Move(1, 2, 1))
    expect(page.locator(".narration h2")).to_have_text("Disk 1 goes from C to B")

    stage.set(phase=Phase.STOPPED, cause="button")
    page.locator("main").get_by_role("button", name="Clear the stop").click()
    arrives(page, stage.commands, OperatorButton.CLEAR_STOP)
    stage.set(phase=Phase.NEEDS_GO_AHEAD, cause="lost")
    page.get_by_role("button", name="go ahead").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "Pause")
    arrives(page, stage.commands, OperatorButton.PAUSE)


def test_a_reloaded_page_and_a_restarted_server_pick_up_where_things_are(open_page):
    stage = FakeStage()
    stage.set(phase=Phase.CHOOSING, mode=Mode.TAP, state=((3,), (2, 1), ()))
    with serving(stage) as url:
        page = open_page(url, "play")
        says(page, "Your move")
        page.reload()
        says(page, "Your move")
        expect(page.locator(".board")).to_have_attribute("data-state", "3/21/")
    expect(page.locator("#alarm")).to_contain_text("use its power switch")
    with serving(FakeStage(), port=urlsplit(url).port):
        expect(page.locator(".board")).to_have_attribute("data-state", "321//")
        expect(page.locator("#alarm")).to_be_hidden()
        page.close()
    page.complaints[:] = [said for said in page.complaints if "WebSocket connection" not in said]
