"""A small canvas for line drawings, in millimetres with y upwards. A point is x + y * i."""

from itertools import pairwise
from xml.sax.saxutils import escape

from calibration.geometry import toward

INK, FAINT, ARM, WOOD, DISK, MARK = "#28303a", "#c9ced6", "#8c9bb0", "#ecd9b0", "#6aaad7", "#d9600f"

_MARGIN_MM = 24.0


class Canvas:
    """Collects the shapes of one drawing. It holds no words, so that it suits every language."""

    def __init__(self, text_mm: float = 20.0) -> None:
        self.text_mm = text_mm
        self.shapes: list[str] = []
        self.points: list[complex] = []

    def line(self, *points: complex, colour: str = INK, width_mm: float = 1.5) -> None:
        path = " ".join(f"{point.real:.1f},{-point.imag:.1f}" for point in points)
        style = f'fill="none" stroke="{colour}" stroke-width="{width_mm:g}"'
        self._add(f'<polyline points="{path}" {style}/>', *points)

    def box(self, corner: complex, opposite: complex, colour: str) -> None:
        (left, right), (low, high) = (
            sorted((corner.real, opposite.real)),
            sorted((corner.imag, opposite.imag)),
        )
        size = f'width="{right - left:.1f}" height="{high - low:.1f}"'
        self._add(
            f'<rect x="{left:.1f}" y="{-high:.1f}" {size} fill="{colour}"/>', corner, opposite
        )

    def circle(self, centre: complex, diameter_mm: float, colour: str) -> None:
        place = f'cx="{centre.real:.1f}" cy="{-centre.imag:.1f}" r="{diameter_mm / 2:.1f}"'
        corner = diameter_mm / 2 * (1 + 1j)
        self._add(f'<circle {place} fill="{colour}"/>', centre - corner, centre + corner)

    def text(self, centre: complex, text: str, colour: str = INK) -> None:
        size_mm = self.text_mm
        place = f'x="{centre.real:.1f}" y="{0.35 * size_mm - centre.imag:.1f}"'
        style = f'font-size="{size_mm:g}" fill="{colour}" stroke="none"'
        corner = size_mm * (0.3 * len(text) + 0.5j)
        self._add(f"<text {place} {style}>{escape(text)}</text>", centre - corner, centre + corner)

    def arrow(self, *points: complex, width_mm: float = 4.0) -> None:
        back = (points[-2] - points[-1]) / (abs(points[-2] - points[-1]) or 1) * (3 * width_mm + 3)
        head = (points[-1] + back * toward(28), points[-1], points[-1] + back * toward(-28))
        for stroke in (points, head):
            self.line(*stroke, colour=MARK, width_mm=width_mm)

    def turn(self, centre: complex, radius_mm: float, from_deg: float, to_deg: float) -> None:
        """Draws an arrow along an arc."""
        angles_deg = (from_deg + (to_deg - from_deg) * step / 16 for step in range(17))
        self.arrow(*(centre + toward(angle_deg, radius_mm) for angle_deg in angles_deg))

    def measure(self, start: complex, end: complex, label_at: complex) -> None:
        """Marks a distance. Its label stands `label_at` away from its middle."""
        self.arrow(start, end, width_mm=1.5)
        self.arrow(end, start, width_mm=1.5)
        self.text((start + end) / 2 + label_at, f"{abs(end - start):.0f} mm", MARK)

    def links(self, *joints: complex, colour: str = ARM) -> None:
        """Draws an arm's links and joints through these points."""
        for start, end in pairwise(joints):
            self.line(start, end, colour=colour, width_mm=22)
        for joint in joints[:-1]:
            self.circle(joint, 26, "#fff")

    def person(self, head: complex) -> None:
        """Shows from above where the reader stands, looking up the page."""
        self.line(head - 34 - 8j, head + 34 - 8j, colour=FAINT, width_mm=26)
        self.circle(head, 36, INK)

    def _add(self, shape: str, *points: complex) -> None:
        self.shapes.append(shape)
        self.points += points


def svg(*panels: Canvas) -> str:
    """Gives an SVG picture of these panels, side by side."""
    groups, width_mm, height_mm = [], 0.0, 0.0
    for panel in panels:
        xs, ys = [point.real for point in panel.points], [point.imag for point in panel.points]
        place = f"{width_mm + _MARGIN_MM - min(xs):.1f} {_MARGIN_MM + max(ys):.1f}"
        groups.append(f'<g transform="translate({place})">{"".join(panel.shapes)}</g>')
        width_mm += max(xs) - min(xs) + 2 * _MARGIN_MM
        height_mm = max(height_mm, max(ys) - min(ys) + 2 * _MARGIN_MM)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width_mm:.0f} {height_mm:.0f}" '
        f'stroke="{INK}" stroke-linecap="round" stroke-linejoin="round" text-anchor="middle" '
        f'font-family="sans-serif" font-weight="bold">{"".join(groups)}</svg>'
    )
