"""`hanoi show`, `hanoi demo` and `hanoi pin`."""

import sys
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from controller.cli import desktop
from controller.cli.exhibition.report import JournalOption
from controller.cli.play.run import PaceOption, run
from controller.cli.puzzle_options import STANDARD_INPUT, read_text
from controller.cli.station_options import SimOptions, SimulatedArm, StationOptions
from controller.motion.pace import Pace

if TYPE_CHECKING:
    from controller.exhibition.sources import StationSource


def show(
    options: StationOptions,
    listen: Annotated[
        str,
        typer.Option(
            metavar="HOST:PORT",
            help="The address of the page. With 0.0.0.0:8765, anybody on the network can open it.",
        ),
    ] = "127.0.0.1:8765",
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Do not open the page in a browser.")
    ] = False,
    pace: Annotated[
        Pace | None,
        typer.Option(
            case_sensitive=False,
            help="How fast the arm moves. By default, as the operator left it.",
        ),
    ] = None,
    journal: JournalOption = None,
) -> None:
    """Run the exhibition, with a web page for the audience and the operator."""
    options.check()
    _exhibit(options, listen, pace, journal, opens_browser=not no_browser, needs_pin=True)


def demo(options: SimOptions, pace: PaceOption = Pace.FAST) -> None:
    """Watch a simulated arm play, in your browser or else in this terminal."""
    simulated = StationOptions(**asdict(options), sim=SimulatedArm.SO101)
    if desktop.has_browser():
        _exhibit(simulated, "127.0.0.1:0", pace, None, opens_browser=True, needs_pin=False)
    else:
        _say("No browser can be opened here. For the page, run `hanoi show --sim so101`.")
        run(simulated, pace=pace)


def pin() -> None:
    """Set the operator's PIN, or replace one that is forgotten."""
    from controller.web.access.pin import PinFile

    if sys.stdin.isatty():
        typed = typer.prompt("New PIN", hide_input=True, confirmation_prompt=True, err=True)
    else:
        typed = read_text(STANDARD_INPUT, limit_bytes=1000).partition("\n")[0]
    PinFile().set(typed)
    print("The PIN is set. Any page that was unlocked must enter it afresh.")


def _exhibit(
    options: StationOptions,
    listen: str,
    pace: Pace | None,
    journal: Path | None,
    *,
    opens_browser: bool,
    needs_pin: bool,
) -> None:
    from controller.cli.terminal.printer import printing_aside
    from controller.exhibition.exhibition import Exhibition
    from controller.web.access.guards import is_loopback
    from controller.web.access.pin import Gate, PinFile
    from controller.web.serving import Address, served, url_of

    address, gate = Address.parse(listen), Gate(PinFile() if needs_pin else None)
    source = _source(options, keeps_files=needs_pin)
    with printing_aside() as print_soon, address.listen() as listener:
        exhibition = Exhibition(source, lambda line: print_soon(partial(_say, line)), pace, journal)
        url = url_of(listener)
        with served(exhibition.app(gate, address.host), listener):
            print(f"The page is at {url}", flush=True)
            if not is_loopback(address.host):
                _say("Anybody on this network can watch, play and stop the arm.")
            if gate.awaits_pin:
                _say("The operator has no PIN yet. Set one on the page, or with `hanoi pin`.")
            _say("Ctrl-C ends the show.")
            if opens_browser:
                desktop.open_on_desktop(url)
            exhibition.run()


def _source(options: StationOptions, *, keeps_files: bool) -> "StationSource":
    from calibration.files import home_folder
    from controller.exhibition.sources import RealSource, SimulatedSource
    from controller.station.real import overridden

    if options.sim:
        return SimulatedSource(
            options.scenario(), folder=home_folder() / "rehearsal" if keeps_files else None
        )
    # A file with a mistake in it is refused here, where its owner is looking.
    rig_file = overridden(options.rig_file(may_be_new=True), options.port, options.camera)
    return RealSource(rig_file.path, options.port, options.camera)


def _say(line: str) -> None:
    with suppress(OSError):  # The show outlives a terminal that has gone.
        print(line, file=sys.stderr, flush=True)
