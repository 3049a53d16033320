"""Checks the show's claims against the simulator's verdict, which the show itself never sees."""

from dataclasses import replace

from controller.puzzle.wording import counted
from controller.show.events import Event, EventName
from sim.verdict import Verdict


def judged(event: Event, verdict: Verdict, time_s: float) -> Event:
    """Checks a claimed move against the truth, and adds the verdict to a summary."""
    if event.name == EventName.MOVE:
        verdict.judge_claim(event.details["disk"], event.details["to"], time_s)
    if event.name != EventName.SUMMARY:
        return event
    details = {
        **event.details,
        "collisions": verdict.collisions,
        "false_claims": verdict.false_claims,
        "attendant_moves": verdict.attendant_moves,
        "sound": verdict.is_sound,
    }
    message = event.message
    if details["solved"] and not verdict.is_sound:
        details["solved"] = False
        outcome = "Not solved by the arm" if verdict.is_attendants_game else "Failed"
        message = message.replace("Solved", outcome, 1)
    seen = [counted(verdict.collisions, "collision"), counted(verdict.false_claims, "false claim")]
    if verdict.attendant_moves:
        seen.append(f"{counted(verdict.attendant_moves, 'move')} by the attendant")
    return replace(event, message=f"{message} Simulator: {', '.join(seen)}.", details=details)
