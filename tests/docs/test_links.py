import re
import tomllib

import pytest

from tests.docs.manual import PAGES, ROOT, anchors, fenced, languages, links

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


def test_the_index_of_measurements_names_every_benchmark_that_a_page_quotes():
    text = " ".join(page.read_text("utf-8") for page in PAGES)
    index = (ROOT / "docs/reference/measurements.md").read_text("utf-8")
    assert set(re.findall(r"tests\.benchmarks\.(\w+)", text)) <= set(re.findall(r"`(\w+)`", index))


@each_page
def test_every_block_says_its_language_and_its_toml_and_python_are_sound(page):
    assert languages(page) <= {"sh", "bat", "console", "toml", "python", "ini"}
    for block in fenced(page, "toml"):
        tomllib.loads(block)
    for block in fenced(page, "python"):
        exec(block, {})
