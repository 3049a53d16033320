"""Somebody at a real terminal, whose hands are the control URL of `hanoi sim`."""

import re

import numpy as np

LEFT, RIGHT, UP, DOWN, ENTER, ESCAPE, BACKSPACE = (
    "\x1b[D",
    "\x1b[C",
    "\x1b[A",
    "\x1b[B",
    "\r",
    "\x1b",
    "\x7f",
)
_KEYS_BY_AXIS = ((UP, DOWN), (LEFT, RIGHT), ("d", "u"))
_SERVOS = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
TURNS = {"swing": 30, "lean": -30, "bend": -30, "tilt": 30, "twist": 30, "open": 30}
_PROMPT_END = r"Esc stops|takes the first|goes back|Press Esc|No key needed\.|Enter alone gives"


class Maker:
    """Does what each prompt says, and counts them."""

    def __init__(self, terminal, sim, good_enough_mm=0.6):
        self.terminal, self.sim, self.prompts = terminal, sim, []
        self._good_enough_mm = good_enough_mm

    def follow_until(self, pattern):
        """Leaves the prompt that matches unanswered."""
        while True:
            prompt = self.terminal.expect(rf"^.*?(?:{_PROMPT_END}|{pattern})")[0]
            if re.search(pattern, prompt):
                return prompt
            self.prompts.append(prompt)
            assert len(self.prompts) < 200, f"going round in circles at: {prompt}"
            self._answer(prompt)

    def _answer(self, prompt):
        do = self.sim.do
        if found := re.search(r"hole on peg (.), with its underside (\w+)", prompt):
            self._nudge(found[1], {"level": 55, "2": 2}[found[2]])
        elif found := re.search(r"down peg (.) onto|tip of peg (.), and hold", prompt):
            do("guide", peg=found[1] or found[2], height_mm=0 if found[1] else 45)
        elif "fold the arm up to one side" in prompt:
            do("rest")
        elif found := re.search(r"Facing the arm, (\w+)", prompt):
            self.by_hand("turn", servo=list(TURNS).index(found[1]) + 1, by_deg=TURNS[found[1]])
        elif "Stop the arm now" in prompt:
            self.terminal.type(ESCAPE)
        else:
            self.do_chore(prompt)
            self.terminal.type(ENTER)

    def do_chore(self, prompt):
        do = self.sim.do
        if found := re.search(r"Plug the servo board into .*?\((\w+)\)", prompt):
            do("plug", servo=_SERVOS.index(found[1]) + 1)
        elif "Hold the gauge ring" in prompt:
            do("arrange", state=[[], [], []])
            do("offer", diameter_mm=42, pitch_deg=90)
        elif "Hold disk 3" in prompt:
            do("offer", diameter_mm=42)
        for words, action in [
            ("Chain all six", "plug"),
            ("about to go limp", "hold"),
            ("middle pose", "middle"),
            ("from one stop", "sweep"),
            ("Fold the arm up to one side", "fold"),
            ("out and stand clear", "take"),
            ("lift the gripper clear", "take"),
        ]:
            if words in prompt:
                self.by_hand(action)

    def by_hand(self, action, **details):
        self.sim.do(action, **details)
        while self.sim.do("busy")["busy"]:
            self.pass_time()

    def pass_time(self):
        self.terminal.read_on()

    def _nudge(self, peg, height_mm):
        for _ in range(8):
            self.terminal.expect("Ready")
            off_mm = np.array(self.sim.do("judge", peg=peg, height_mm=height_mm)["move_mm"])
            if np.linalg.norm(off_mm) < self._good_enough_mm:
                break
            steps = np.round(off_mm / 0.2).astype(int).tolist()
            keys = (keys[n > 0] * abs(n) for keys, n in zip(_KEYS_BY_AXIS, steps, strict=True))
            self.terminal.type("1" + "".join(keys))
            self.terminal.expect("Moving")
        else:
            self.terminal.expect("Ready")
        self.terminal.type(ENTER)
