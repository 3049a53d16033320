import re
import tomllib

import pytest

from tests.docs.manual import MEASUREMENTS, PAGES, ROOT, anchors, fenced, languages, links

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def inside_links(page):
    for link in links(page):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            yield (page.parent / name).resolve() if name else page, anchor


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in inside_links(page)
        if not target.is_file() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_file_is_linked_from_another_page():
    linked = {target for page in PAGES for target, _ in inside_links(page) if target != page}
    assert {path.resolve() for path in (ROOT / "docs").rglob("*.*")} <= linked


def test_the_index_links_to_every_page():
    index = ROOT / "docs" / "README.md"
    listed = {target for target, _ in inside_links(index)}
    assert {page.resolve() for page in index.parent.glob("*/*.md")} <= listed


def test_every_page_that_the_program_or_the_changelog_names_exists():
    packages = ("calibration", "controller", "firmware_protocol", "sim")
    files = [ROOT / "CHANGELOG.md", *(f for name in packages for f in (ROOT / name).rglob("*.py"))]
    named = {n for f in files for n in re.findall(r"docs/[\w/-]+\.md", f.read_text("utf-8"))}
    assert named
    assert [name for name in named if not (ROOT / name).is_file()] == []


def test_the_index_of_measurements_names_every_benchmark_that_a_page_quotes():
    text = " ".join(page.read_text("utf-8") for page in PAGES)
    named = re.findall(r"(?:`|tests\.benchmarks\.)(\w+)", MEASUREMENTS.read_text("utf-8"))
    assert set(re.findall(r"tests\.benchmarks\.(\w+)", text)) <= set(named)


@each_page
def test_every_block_says_its_language_and_its_toml_and_python_are_sound(page):
    assert languages(page) <= {"sh", "bat", "console", "toml", "python", "ini"}
    for block in fenced(page, "toml"):
        tomllib.loads(block)
    for block in fenced(page, "python"):
        exec(block, {})
