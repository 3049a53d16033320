"""The pictures that the program draws for the manual can still be drawn, and are small."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from tests.docs.manual import ROOT
from tests.docs.pictures.catalogue import PICTURES
from tests.support.long_cases import only_quick


def words_in(drawing):
    return list(ElementTree.fromstring(drawing).itertext())


@pytest.mark.parametrize("name", only_quick(set(PICTURES) - {"kit.png"}, among=PICTURES))
def test_it_can_be_drawn_again(name):
    drawn, kept = PICTURES[name](), (ROOT / "docs" / "pictures" / name).read_bytes()
    assert len(drawn) < 100_000
    if name.endswith(".svg"):
        assert words_in(drawn) == words_in(kept), "Run `python -m tests.docs.pictures`."
    else:
        assert np.std(Image.open(io.BytesIO(drawn)).convert("L")) > 10
