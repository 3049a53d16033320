"""Draws the manual's pictures from the program's own geometry: `python -m tests.docs.pictures`."""

from tests.docs.manual import ROOT
from tests.docs.pictures.catalogue import PICTURES

for name, draw in PICTURES.items():
    path = ROOT / "docs" / "pictures" / name
    path.write_bytes(draw())
    print(f"{name}: {path.stat().st_size / 1000:.0f} kB")
