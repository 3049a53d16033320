"""Finds every text that needs translating.

`python -m tests.support.catalogues` brings the catalogues up to date with the source, and
`python -m tests.support.catalogues fr` also begins a French one.
"""

import sys
from functools import cache
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from controller.translation import CATALOGUES
from controller.web.routes.text_routes import english_texts

ROOT = Path(__file__).parents[2]
EXTRACTORS = {".py": "python", ".html": "jinja2.ext:babel_extract"}
KEYWORDS = {"Message": (1,), "LinkError": (1,), "counted": (1, 2)}


def _leaves(texts):
    return [texts] if isinstance(texts, str) else [t for v in texts.values() for t in _leaves(v)]


@cache
def source_texts():
    catalogue = Catalog()
    for package in ("calibration", "controller", "firmware_protocol"):
        for path in sorted(p for p in (ROOT / package).rglob("*") if p.suffix in EXTRACTORS):
            for _, found, *_ in extract_from_file(EXTRACTORS[path.suffix], path, KEYWORDS):
                for template in [found] if isinstance(found, str) else found:
                    catalogue.add(template, locations=[(path.relative_to(ROOT).as_posix(), None)])
    for section, texts in english_texts().items():
        for text in _leaves(texts):
            catalogue.add(text, context=section)
    return catalogue


def read_catalogue(path):
    with path.open("rb") as file:
        return read_po(file)


def update(path, source):
    known = read_catalogue(path) if path.exists() else Catalog()
    catalogue = Catalog(locale=path.stem)
    for entry in filter(lambda entry: entry.id, source):
        earlier = known.get(entry.id, entry.context)
        added = catalogue.add(
            entry.id, earlier and earlier.string, entry.locations, context=entry.context
        )
        added.flags.clear()
    with path.open("wb") as file:
        file.write(b'msgid ""\nmsgstr "Content-Type: text/plain; charset=utf-8\\n"\n\n')
        write_po(file, catalogue, width=None, omit_header=True, include_lineno=False)


if __name__ == "__main__":
    texts = source_texts()
    for catalogue_path in {
        *CATALOGUES.glob("*.po"),
        *(CATALOGUES / f"{c}.po" for c in sys.argv[1:]),
    }:
        update(catalogue_path, texts)
