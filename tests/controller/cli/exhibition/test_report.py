import csv
import re
import zipfile

import pytest

from tests.controller.journal.days import day, drifting, tries
from tests.support.commands import hanoi

HOSTILE = '=HYPERLINK("x");@SUM(1)\n<script>alert(1)</script> `<b>` caf\u00e9'


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "day.sqlite"
    with day(path) as today:
        today.play(tries(1200, 1, drifting(last_chance=0.4)))
        today.spend(90, "offline", "camera")
        today.tell("warning", HOSTILE, cause="\t-2+3")
    return path


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_sums_up_the_day_and_writes_a_page_that_needs_nothing_else(journal, tmp_path):
    result = hanoi("report", "--journal", journal)
    assert result.status == 0
    assert "2027-03-01, simulated" in result.out
    assert re.search(r"Moves verified +1,200\n", result.out)
    assert "aim at B is drifting" in result.out
    page = (tmp_path / "hanoi-report-2027-03-01.html").read_text(encoding="utf-8")
    for words in (
        "aim at B is drifting",
        "Disk 5",
        "Servo 3",
        "The camera is not answering.",
        "1 min 30 s",
    ):
        assert words in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; <code>&lt;b&gt;</code>" in page
    assert not re.search(r"<script|url\(|@import|(src|href)=\"(?!data:)", page)


def test_no_cell_of_the_csv_is_a_formula_or_a_false_date(journal, tmp_path):
    assert hanoi("report", "--journal", journal, "--csv", "d.csv", "--bundle", "d.zip").status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["d.csv", "d.zip"]
    assert zipfile.ZipFile("d.zip").testzip() is None
    lines = (tmp_path / "d.csv").read_text(encoding="utf-8-sig").splitlines()
    moves = [row for row in csv.DictReader(lines) if row["event"] == "move"]
    assert (len(moves), moves[0]["state"], moves[0]["seconds"]) == (1200, "[[3,2],[1],[]]", "5.0")
    assert "caf\u00e9" in lines[-2]
    for separator in ",;":
        cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


def test_a_day_with_no_moves_still_makes_a_page(tmp_path):
    with day(tmp_path / "idle.sqlite"):
        pass
    result = hanoi("report", "--journal", "idle.sqlite", "--html", "idle.html")
    assert "Too few moves to judge" in result.out
    assert "No move was made." in (tmp_path / "idle.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--day", "1/3/2027"], "Write a date such as"),
        (["--day", "9999-12-31"], "Write a date such as"),
        (["--day", "2027-02-01", "--days", "7"], "It covers 2027-03-01"),
        (["--csv", "rig.toml"], "ending in .csv"),
        (["--csv", "no/such/folder.csv"], "Cannot write"),
        (["--journal", "absent.sqlite"], "There is no journal"),
        (["--journal", "."], "is not a journal"),
        (["--journal", __file__], "is not a journal"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_written(journal, tmp_path, arguments, reason):
    result = hanoi("report", "--journal", journal, *arguments)
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert reason in result.err
