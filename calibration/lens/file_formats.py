"""The containers that camera calibrations come in, each read into plain tables of text.

`cv2.FileStorage` cannot read ROS's files, and in OpenCV 4 it fails on its own without their header.
"""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias
from xml.etree import ElementTree

import yaml

from calibration.files import doubtful_comma

DEEPEST_NESTING = 20

Table: TypeAlias = dict[str, Any]
"""Keys are in lower case without punctuation, so `cameraMatrix` and `camera_matrix` are one."""


class LensFileError(Exception):
    """A calibration file cannot be used. The message, which follows a colon, says why and what to do."""


def read_tables(text: str) -> list[Table]:
    """Reads one table for each document in the file, or for each camera in an oST file."""
    text = re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ").expandtabs(4)
    if text.lstrip().startswith("<"):
        documents = [_from_xml(text.strip())]
    elif re.search(r"^ *camera matrix *$", text, re.MULTILINE):
        documents = _from_ost(text)
    else:
        documents = _from_yaml(text)
    return [document for document in documents if isinstance(document, dict)]


def _check_depth(depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise LensFileError("it is nested too deeply to be a calibration. Check the name")


def _table(entries: Iterable[tuple[Any, Any]]) -> Table:
    table: Table = {}
    for name, value in entries:
        key = re.sub(r"[\W_]", "", name).lower() if isinstance(name, str) else ""
        # Which of the two is meant matters only if somebody asks for this key.
        table[key] = Repeated() if key in table else value
    return table


class Repeated:
    """Stands for the value of a key that was given twice."""


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text, and ignores tags such as `!!opencv-matrix`."""

    _depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        _check_depth(self._depth)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        return _table(self.construct_pairs(node, deep))


def _from_yaml(text: str) -> list[Any]:
    """Reads each document of a YAML or JSON file."""
    # OpenCV's `%YAML:1.0` is not YAML, nor is the fence that comes with text copied from a page.
    text = re.sub(r"^ *(%YAML|```).*$", "", text, flags=re.MULTILINE)
    if doubtful := doubtful_comma(text):
        raise LensFileError(
            f"on line {doubtful[0]}, `{doubtful[1]:.40}` may be one number or two. Write decimals "
            "with a point, and put a space after a comma between numbers"
        )
    try:
        return list(yaml.load_all(text, _TextLoader))
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # The others are for a bad `\U`.
        mark = getattr(error, "problem_mark", None)
        where = f"line {mark.line + 1}" if mark else "it"
        raise LensFileError(
            f"{where} is not sound YAML. Check its indentation and brackets, or copy the file again"
        ) from None


def _from_xml(text: str) -> Any:
    def unfolded(element: ElementTree.Element, depth: int = 0) -> Any:
        _check_depth(depth)
        children = ((child.tag, unfolded(child, depth + 1)) for child in element)
        return _table(children) or element.text or ""

    if "<!DOCTYPE" in text:
        raise LensFileError("it is a web page or other XML, not OpenCV's. Save the raw file")
    try:
        return unfolded(ElementTree.fromstring(text))
    except ElementTree.ParseError as error:
        line = error.position[0]
        raise LensFileError(f"line {line} is not sound XML. Copy the file again") from None


def _from_ost(text: str) -> list[Any]:
    """Reads ROS's oST format, in which each line of words is followed by lines of numbers."""
    cameras: list[dict[str, list[str]]] = [{}]
    numbers: list[str] = []
    for line in map(str.strip, text.split("\n")):
        if not line or line.startswith(("#", "[", ";")):
            continue
        if line in cameras[-1]:
            cameras.append({})
        if re.fullmatch("[a-z ]+", line):
            numbers = cameras[-1][line] = []
        else:
            numbers.extend(line.split())
    tables = [_table(camera.items()) for camera in cameras]
    # Nothing closes a list of numbers here but the next heading.
    if any("rectification" not in table for table in tables):
        raise LensFileError("it was cut short before `rectification`. Copy it again")
    return tables
