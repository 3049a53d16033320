"""Draws a position for a notebook."""

from controller.puzzle import State, format_state, peg_name

_COLOURS = ("#e5484d", "#f5be28", "#38b868", "#4a90f0", "#ad74dc", "#f58a3c", "#2cc4c4", "#f07fb5")
_PITCH_PX, _THICKNESS_PX = 140, 20


def board_as_svg(state: State) -> str:
    """Returns a position as an SVG picture."""
    largest = max(disk for stack in state for disk in stack)
    width, floor = _PITCH_PX * len(state), _THICKNESS_PX * (largest + 2)
    shapes = [
        f'<rect width="{width}" height="{floor + 34}" rx="10" fill="#172233"/>',
        f'<path d="M10 {floor + 3}H{width - 10}" stroke="#d9cdb6" stroke-width="6"/>',
    ]
    for peg, stack in enumerate(state):
        x = _PITCH_PX * peg + _PITCH_PX // 2
        shapes.append(f'<path d="M{x} {_THICKNESS_PX}V{floor}" stroke="#d9cdb6" stroke-width="6"/>')
        shapes.append(f'<text x="{x}" y="{floor + 26}" fill="#f6f2e9">{peg_name(peg)}</text>')
        for level, disk in enumerate(stack, 1):
            half, y = 14 + 48 * disk // largest, floor - level * _THICKNESS_PX
            shapes.append(
                f'<rect x="{x - half}" y="{y}" width="{2 * half}" height="{_THICKNESS_PX - 1}" '
                f'rx="7" fill="{_COLOURS[(disk - 1) % len(_COLOURS)]}"/>'
                f'<text x="{x}" y="{y + 15}" fill="#10151f">{disk}</text>'
            )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{floor + 34}" '
        'font-family="sans-serif" font-size="15" font-weight="bold" text-anchor="middle">'
        f"<title>{format_state(state)}</title>{''.join(shapes)}</svg>"
    )
