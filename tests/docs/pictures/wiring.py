"""Draws wiring diagrams, with the pins that the presets name. A point is x + y * i, with y up."""

from calibration.procedures.svg import INK, Canvas, svg

_PLUS, _SIGNAL, _CABLE = "#d63031", "#d9800f", "#2870cd"
_BOARD, _PART = "#d5e6f5", "#eceff3"
_JOINTS = ("base", "shoulder", "elbow", "wrist", "roll", "jaws")
_ROW = 44j


class _Diagram(Canvas):
    def __init__(self):
        super().__init__(text_mm=14)

    def part(self, centre, *lines, size=130 + 34j, colour=_PART):
        self.box(centre - size / 2, centre + size / 2, colour)
        for row, line in enumerate(lines):
            self.text(centre + 18j * ((len(lines) - 1) / 2 - row), line)

    def board(self, name, left, right, top, bottom):
        self.box(left + top + 24j, right + bottom - 24j, _BOARD)
        self.text((left + right) / 2 + top + 40j, name)

    def wire(self, colour, *points, label=""):
        self.line(*points, colour=colour, width_mm=2.5)
        if label:
            self.text((points[0] + points[-1]) / 2 + 12j, label, colour)

    def joint(self, colour, at):
        self.circle(at, 8, colour)

    def switch(self, colour, left, right, name):
        """Draws a level wire with an open switch in its middle."""
        middle = (left + right) / 2
        self.wire(colour, left, middle - 14, middle + 12 + 14j)
        self.wire(colour, middle + 14, right)
        self.joint(colour, middle - 14)
        self.joint(colour, middle + 14)
        self.text(middle + 28j, name)

    def on_paper(self):
        """Gives the SVG, on white so that it can be read on a dark page."""
        drawing = svg(self)
        width = drawing.split('viewBox="0 0 ')[1].split()[0]
        paper = '<rect width="100%" height="100%" fill="#fff" stroke="none"/>'
        return drawing.replace(">", f' width="{width}">{paper}', 1) + "\n"


def _pins(servos):
    return {name: servo.pin for name in _JOINTS if (servo := getattr(servos, name))}


def so101():
    diagram = _Diagram()
    diagram.part(-35j, "Computer", size=110 + 120j, colour=_BOARD)
    diagram.wire(_CABLE, 55, 135, label="USB")
    diagram.part(200, "Servo board", colour=_BOARD)
    diagram.wire(_CABLE, 55 - 70j, 135 - 70j, label="USB")
    diagram.part(200 - 70j, "Camera")
    diagram.wire(INK, 265, 640)
    for servo in range(6):
        diagram.part(340 + 60 * servo, str(servo + 1), size=36 + 34j)
    diagram.text(490 - 36j, "The servos in one chain, from the base (1) to the jaw (6)")
    diagram.wire(_PLUS, 200 + 17j, 200 + 75j)
    diagram.switch(_PLUS, 200 + 75j, 490 + 75j, "Power switch, outside the arm's reach")
    diagram.part(575 + 75j, "Supply of the servos'", "own voltage", size=170 + 48j)
    return diagram.on_paper()


def servos_on_pins(servos):
    diagram, pins = _Diagram(), _pins(servos)
    stop, ground = -(len(pins) + 0.5) * _ROW, -(len(pins) + 1.5) * _ROW
    diagram.board("Arduino, on USB", 0, 100, 0, ground)
    diagram.wire(INK, 390 - 9j, 390 + ground)
    for row, (name, pin) in enumerate(pins.items()):
        y = -row * _ROW
        diagram.text(65 + y, f"Pin {pin}")
        diagram.wire(_SIGNAL, 100 + y, 220 + y, label="signal")
        diagram.part(285 + y, f"{name.title()} servo")
        diagram.line(384 + y + 9j, 396 + y + 9j, colour="#fff", width_mm=10)  # They only cross.
        for colour, rail, offset in ((INK, 390, -9j), (_PLUS, 420, 9j)):
            diagram.wire(colour, 350 + y + offset, rail + y + offset)
            diagram.joint(colour, rail + y + offset)
    diagram.wire(_PLUS, 420 + 9j, 420 + y + 9j)
    diagram.switch(_PLUS, 420 + 9j, 560 + 9j, "Power switch")
    diagram.wire(INK, 100 + ground, 560 + ground)
    diagram.joint(INK, 390 + ground)
    diagram.text(65 + ground, "GND")
    diagram.text(65 + stop, f"Pin {servos.stop_pin}")
    diagram.switch(INK, 100 + stop, 390 + stop, "Stop button (optional)")
    diagram.joint(INK, 390 + stop)
    diagram.board("5 or 6 V supply", 560, 660, 0, ground)
    diagram.text(578 + 9j, "+", _PLUS)
    diagram.text(578 + ground, "\N{MINUS SIGN}")
    return diagram.on_paper()


def servos_on_pca9685(servos):
    diagram, pins = _Diagram(), _pins(servos)
    bottom = -(len(pins) + 1.5) * _ROW
    diagram.board("Uno or Nano, on USB", 0, 100, 0, bottom)
    diagram.board("PCA9685", 270, 480, 0, bottom)
    links = [
        ("5V", "VCC", _PLUS, ""),
        ("GND", "GND", INK, ""),
        ("A4", "SDA", _CABLE, ""),
        ("A5", "SCL", _CABLE, ""),
        ("Pin 2", "PWM of 15", _SIGNAL, "Do not leave this out"),
    ]
    for row, (here, there, colour, note) in enumerate(links):
        y = -row * _ROW
        diagram.text(65 + y, here)
        diagram.wire(colour, 100 + y, 270 + y, label=note)
        diagram.text(280 + 4.5 * len(there) + y, there)
    diagram.text(65 + bottom + _ROW, f"Pin {servos.stop_pin}")
    diagram.switch(INK, 100 + bottom + _ROW, 250 + bottom + _ROW, "Stop (optional)")
    diagram.text(65 + bottom, "GND")
    diagram.wire(INK, 100 + bottom, 250 + bottom, 250 + bottom + _ROW)
    for row, (name, output) in enumerate(pins.items()):
        y = -row * _ROW
        diagram.text(438 + y, f"Output {output}")
        for colour, offset in ((_SIGNAL, 6j), (_PLUS, 0), (INK, -6j)):
            diagram.wire(colour, 480 + y + offset, 610 + y + offset)
        diagram.part(675 + y, f"{name.title()} servo")
    diagram.text(425 + bottom + _ROW, "Terminal V+")
    diagram.switch(_PLUS, 480 + bottom + _ROW, 610 + bottom + _ROW, "Power switch")
    diagram.text(420 + bottom, "Terminal GND")
    diagram.wire(INK, 480 + bottom, 610 + bottom)
    diagram.part(675 + bottom + _ROW / 2, "5 or 6 V supply", size=130 + 80j)
    return diagram.on_paper()
