"""Serves the page's own texts, in each language that has a catalogue."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from fastapi import APIRouter

from controller.translation import languages, nearest_language, template_in

_TEXTS = Path(__file__).parents[1] / "page" / "texts"

router = APIRouter()


@cache
def english_texts() -> dict[str, Any]:
    """Gathers the sections of all the files in `page/texts/`."""
    files = [json.loads(path.read_bytes()) for path in sorted(_TEXTS.glob("*.json"))]
    return {name: section for sections in files for name, section in sections.items()}


def _translated(texts: Any, language: str, section: str) -> Any:
    if isinstance(texts, str):
        return template_in(language, texts, section)
    return {name: _translated(inner, language, section) for name, inner in texts.items()}


@router.get("/texts/{language}.json")
def texts(language: str) -> dict[str, Any]:
    """Returns the page's texts in the language that is nearest to the one asked for."""
    language = nearest_language(language)
    sections = {name: _translated(each, language, name) for name, each in english_texts().items()}
    return {**sections, "language": language, "languages": languages()}
