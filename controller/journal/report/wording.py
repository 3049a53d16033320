"""Puts a period's sums into words, for the report and the terminal alike."""

import math
from dataclasses import dataclass
from datetime import datetime
from statistics import median

from calibration.messages import Message, counted, sentences
from controller.journal.analysis.drift import DriftFinding, Pattern
from controller.journal.analysis.summary import Summary
from controller.journal.analysis.tries import Rate, Side
from controller.journal.analysis.uptime import Standing
from controller.journal.reader import Period

_FEWEST_TRIES_TO_JUDGE = 100
SIDES = {Side.PICKING_UP: Message("picking up"), Side.PUTTING_DOWN: Message("putting down")}


@dataclass(frozen=True)
class Remark:
    """Holds one conclusion at the top of the report."""

    headline: str
    evidence: str
    advice: str = ""
    """What to do on the operator's view. Empty if all is well."""
    command: str = ""
    """Does the same in a terminal."""


def percent(share: float) -> str:
    """Writes a share as a percentage. It rounds down, so that 100% means no miss at all."""
    return f"{math.floor(share * 1000 + 1e-9) / 10:g}%"


def duration(seconds: float) -> str:
    """Writes a length of time in its two largest units."""
    minutes, seconds = divmod(round(seconds), 60)
    if minutes >= 60:
        return Message("{hours} h {minutes} min", hours=minutes // 60, minutes=minutes % 60)
    if minutes and seconds:
        return Message("{minutes} min {seconds} s", minutes=minutes, seconds=seconds)
    if minutes:
        return Message("{minutes} min", minutes=minutes)
    return Message("{seconds} s", seconds=seconds)


def day_and_month(time: datetime) -> str:
    return Message("{date.day} {date:%b}", date=time)


def moment(at: float, period: Period, clock: str = "%H:%M") -> str:
    """Gives the time of day, with the date if the period has several."""
    time = datetime.fromtimestamp(at)
    if period.first == period.last:
        return f"{time:{clock}}"
    return Message("{date} {time}", date=day_and_month(time), time=f"{time:{clock}}")


def figures(summary: Summary) -> list[tuple[str, str]]:
    """Returns the name and the value of each headline figure."""
    first_tries, seconds = summary.first_tries, [seconds for _, seconds in summary.moves_s]
    up_s, down_s = summary.time_s(Standing.UP), summary.time_s(Standing.DOWN)
    none = Message("none")
    move = Message("{seconds} s", seconds=f"{median(seconds):.1f}") if seconds else none
    return [
        (Message("Games solved"), f"{summary.games:,}"),
        (Message("Moves verified"), f"{summary.moves:,}"),
        (Message("Right first try"), percent(first_tries.good) if first_tries.tries else none),
        (Message("A usual move"), move),
        (Message("Time running"), percent(up_s / (up_s + down_s)) if up_s + down_s else none),
        (Message("Calls for help"), f"{summary.surprises['help']:,}"),
    ]


def remarks(summary: Summary) -> list[Remark]:
    """Returns what the report concludes about the pegs, and about any gap in the journal."""
    found = [_about(finding, summary.period) for finding in summary.findings]
    tries = summary.first_tries
    if not found and tries.tries < _FEWEST_TRIES_TO_JUDGE:
        evidence = Message(
            "It takes some hundreds of moves to tell a fault from bad luck. The arm made {count}.",
            count=tries.tries,
        )
        found.append(Remark(Message("Too few moves to judge the arm's aim"), evidence))
    elif not found:
        evidence = Message("The few misses are spread evenly over the places and over the day.")
        if not tries.misses:
            evidence = Message("Nothing was missed.")
        found.append(Remark(Message("The arm's aim is not drifting"), evidence))
    if summary.unrecorded:
        evidence = counted(
            "The figures leave out 1 event that could not be written.",
            "The figures leave out {count:,} events that could not be written.",
            summary.unrecorded,
        )
        advice = Message("Check that the computer's disk has free space.")
        found.append(Remark(Message("The journal has a gap"), evidence, advice))
    return found


def summary_lines(summary: Summary) -> list[str]:
    """Returns the figures and the remarks as lines for the terminal."""
    lines = [f"{summary.period}{', simulated' * summary.is_simulated}"]
    lines += [f"  {name:16}{value}" for name, value in figures(summary)]
    for remark in remarks(summary):
        command = remark.command and f"From here, run `{remark.command}`."
        lines.append(sentences(f"{remark.headline}.", remark.evidence, remark.advice, command))
    return lines


def _about(finding: DriftFinding, period: Period) -> Remark:
    values = {
        "peg": finding.peg,
        "side": SIDES[finding.side],
        "since": moment(finding.since_at, period),
        "now": share(finding.now),
        "before": share(finding.before),
        "elsewhere": share(finding.elsewhere),
    }
    if finding.pattern is Pattern.ALL_WORSE:
        return Remark(
            Message("The arm misses more often than before"),
            Message(
                "Since {since} the arm has missed {now} first tries at {side}, against {before} "
                "before. No one place stands out.",
                **values,
            ),
            Message(
                "Check that the board and the arm's base are still clamped, and that the "
                "gripper's pads are in place. Then open Set-up, and check the station there."
            ),
            "hanoi calibrate check",
        )
    advice = Message(
        "Check that nothing has slid or come loose. Then open Set-up, and correct the arm's aim "
        "at {peg}.",
        **values,
    )
    if finding.pattern is Pattern.WEAK:
        headline = Message("The arm misses most at {peg}", **values)
        evidence = Message(
            "The arm missed {now} first tries at {side} there, against {elsewhere} at the "
            "other places.",
            **values,
        )
    else:
        headline = Message("The arm's aim at {peg} is drifting", **values)
        evidence = Message(
            "Since {since} the arm has missed {now} first tries at {side} there, against "
            "{before} before, and {elsewhere} at the other places.",
            **values,
        )
    return Remark(headline, evidence, advice, f"hanoi calibrate pegs --only {finding.peg}")


def share(rate: Rate) -> str:
    return Message("{misses:,} of {tries:,}", misses=rate.misses, tries=rate.tries)
