"""The README and docs/, read as a Markdown renderer would: links, headings and commands."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MEASUREMENTS = ROOT / "docs/reference/measurements.md"

_SHELLS = ("sh", "bat", "console")
_INLINE_COMMAND = re.compile(r"(hanoi|python|pytest|pip) ")


@dataclass(frozen=True)
class Command:
    text: str
    is_measured: bool = False
    """Whether it is quoted as the way in which a figure was measured."""
    output: str | None = None
    """What a `console` block shows under it."""

    @property
    def words(self):
        return shlex.split(self.text.replace("\\", "/"), comments=True)


def _blocks(page):
    """Each token, with the heading that it stands under."""
    tokens, heading = MarkdownIt().enable("table").parse(page.read_text("utf-8")), ""
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and before.type == "heading_open":
            heading = token.content
        yield token, heading


def anchors(page):
    """As GitHub makes them."""
    headings = {heading for _, heading in _blocks(page)}
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


def links(page):
    spans = [span for token, _ in _blocks(page) for span in token.children or ()]
    return [target for span in spans if (target := span.attrGet("href") or span.attrGet("src"))]


def fenced(page, language):
    return [t.content for t, _ in _blocks(page) if t.type == "fence" and t.info == language]


def languages(page):
    return {token.info for token, _ in _blocks(page) if token.type in ("fence", "code_block")}


def examples(page):
    """Each is the commands of one fenced block, or one that stands in a sentence or a table."""
    for token, heading in _blocks(page):
        is_measured = page == MEASUREMENTS or heading == "Measured"
        if token.type == "fence" and token.info == "console":
            shown = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", token.content, re.MULTILINE)
            yield [Command(line, is_measured, output) for line, output in shown]
        elif token.type == "fence" and token.info in _SHELLS:
            lines = re.split(r"\n| && ", token.content.replace("\\\n", ""))
            commands = [Command(line.strip(), is_measured) for line in lines]
            yield [command for command in commands if command.words]
        for span in token.children or ():
            if span.type == "code_inline" and _INLINE_COMMAND.match(span.content):
                yield [Command(span.content, is_measured)]
