"""The command, the files that it writes, and how they print."""

import base64
import importlib.util
import io
import os
import re
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from fontTools.ttLib import TTFont
from printed import pages

from slm_helpers import set_language
from tools import browser, course
from tools.translate.edition import helpers_catalogue
from tools.worksheets.__main__ import main
from tools.worksheets.dealing import deal
from tools.worksheets.kinds import KINDS
from tools.worksheets.problem import Problem, Table, decimals

SEED = "plum-4417-harbour"
STUDENTS = 3
FONT = r"base64,([^)]*)"


def run(out, *options, students=STUDENTS, seed=SEED):
    try:
        main(["--students", str(students), "--seed", seed, "--out", str(out), *options])
    finally:
        set_language("en")
    return contents(out)


def contents(out):
    files = filter(lambda path: path.is_file(), out.rglob("*"))
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def editions(tmp_path_factory):
    folders = {language: tmp_path_factory.mktemp(language) for language in ("en", "zh")}
    for language, out in folders.items():
        run(out, "--language", language)
    return folders


@pytest.fixture(params=["en", "zh"])
def out(request, editions):
    return editions[request.param]


def test_the_files_for_printing_hold_every_sheet_and_every_key(out):
    files = contents(out)
    assert len(files) == 2 * STUDENTS + 2
    for prefix, whole in [("sheets/sheet", "all-sheets.html"), ("keys/key", "keys/all-keys.html")]:
        each = [page for n in range(STUDENTS) for page in pages(files[f"{prefix}-00{n + 1}.html"])]
        assert [page.section for page in each] == [page.section for page in pages(files[whole])]
        assert [page.kind for page in each] == [*KINDS] * STUDENTS


def test_a_page_has_the_same_code_in_its_key_and_in_either_language(editions):
    files = [
        out / name
        for out in editions.values()
        for name in ("all-sheets.html", "keys/all-keys.html")
    ]
    codes, *others = ([page.code for page in pages(file.read_bytes())] for file in files)
    assert others == [codes] * 3 and len(set(codes)) == len(codes)


def test_another_process_writes_the_same_bytes_without_the_maintainers_tools(editions, tmp_path):
    absent = "import sys; sys.modules.update(playwright=None, markdown_it=None)"
    script = f"{absent}; from tools.worksheets.__main__ import main; main()"
    options = ["--students", str(STUDENTS), "--seed", SEED, "--out", tmp_path, "--language", "zh"]
    environment = {**os.environ, "PYTHONHASHSEED": "123", "PYTHONUTF8": "0", "LC_ALL": "C"}
    command = [sys.executable, "-c", script, *options]
    subprocess.run(command, cwd=course.ROOT, env=environment, check=True)
    assert contents(tmp_path) == contents(editions["zh"])


def test_a_problem_depends_on_the_seed_but_not_on_the_class_size_or_the_other_kinds():
    few, more = deal(2, SEED, ["stump", "knn"]), deal(4, SEED, ["knn", "bayes", "stump"])
    assert few == [{kind: sheet[kind] for kind in ("stump", "knn")} for sheet in more[:2]]
    assert deal(1, "another", ["knn"])[0]["knn"].given != few[0]["knn"].given


def test_no_table_is_dealt_twice_even_with_its_rows_in_another_order(monkeypatch):
    def draw(rng):
        rows = list(enumerate(rng.sample("abcd", 2)))
        return Problem("", Table(["row", "x"], rows), "", [], [])

    monkeypatch.setitem(KINDS, "pairs", draw)
    tables = [sheet["pairs"].given for sheet in deal(6, SEED, ["pairs"])]
    assert len({frozenset(x for _, x in table.rows) for table in tables}) == 6


def test_sheets_differ_only_in_what_they_ask_and_no_file_holds_the_seed(out):
    files = contents(out)
    assert not any(SEED.encode() in content for content in files.values())
    frames = set()
    for name in (name for name in files if name.startswith("sheets/")):
        sheet = BeautifulSoup(files[name], "html.parser")
        assert not sheet.select(".answer, .step, .part")
        for asked in sheet.select("title, header, .given, .setting, .question"):
            asked.decompose()
        frames.add(str(sheet))
    assert len(frames) == 1


def test_each_file_is_small_and_carries_every_glyph_that_it_shows(out):
    for name, content in contents(out).items():
        html = content.decode()
        font = TTFont(io.BytesIO(base64.b64decode(re.search(FONT, html)[1])))
        shown = BeautifulSoup(html, "html.parser").body.text
        assert not {c for c in shown if ord(c) not in font.getBestCmap()} - {"\n"}, name
        assert not re.search(r"[<_{]", shown), "markup shows as text"
        assert not re.search(r"src=|href=|<script|url\((?!data:)", html)
        assert len(content) < (200_000 if "all-" in name else 110_000)


def test_a_message_that_has_a_translation_is_not_left_in_english(editions):
    messages = helpers_catalogue(course.ROOT).used.values()
    translated = [re.split("[{_]", entry.msgid)[0] for entry in messages if entry.translated()]
    for name in ("all-sheets.html", "keys/all-keys.html"):
        html = {language: (out / name).read_bytes() for language, out in editions.items()}
        english, chinese = (BeautifulSoup(html[x], "html.parser").body.text for x in ("en", "zh"))
        openings = [text for text in translated if re.search("[a-z]{3}", text) and text in english]
        assert len(openings) > 30
        assert [text for text in openings if text in chinese] == []


def test_halves_round_up():
    assert [decimals(value) for value in (0.3125, 0.5625, -1e-17)] == ["0.313", "0.563", "0.000"]


@pytest.mark.parametrize(
    "options, complaint",
    [
        (["--students", "0"], "from 1 to 999"),
        (["--students", "1000"], "from 1 to 999"),
        (["--students", "ten"], "--students"),
        (["--seed", " "], "--seed is empty"),
        (["--kinds", "forest"], "kdtree"),
        (["--kinds", "knn", "knn"], "twice"),
        (["--language", "fr"], "zh"),
        (["--out", __file__], "is a file"),
    ],
)
def test_bad_options_are_refused(options, complaint, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        run(tmp_path, *options)
    assert complaint in capsys.readouterr().err.splitlines()[-1]
    assert contents(tmp_path) == {}


def test_running_again_keeps_the_lecturers_files_and_restores_a_lost_sheet(tmp_path):
    (tmp_path / "keys").mkdir()
    (tmp_path / "keys" / "marks.csv").write_text("001,17")
    before = run(tmp_path, "--kinds", "knn")
    (tmp_path / "sheets" / "sheet-002.html").unlink()
    assert run(tmp_path, "--kinds", "knn") == before and before["keys/marks.csv"] == b"001,17"


@pytest.mark.parametrize(
    "change", ["--seed=2", "--students=2", "--students=4", "--language=zh", "--kinds=gini", "edit"]
)
def test_an_earlier_set_is_neither_overwritten_nor_mixed_in(change, tmp_path):
    run(tmp_path, "--kinds", "knn")
    if change == "edit":
        (tmp_path / "sheets" / "sheet-003.html").write_text("my own version")
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match="Nothing was written"):
        run(tmp_path, "--kinds", "knn", *([] if change == "edit" else [change]))
    assert contents(tmp_path) == before


def test_a_stale_sheet_is_noticed_even_if_it_is_all_that_is_left(tmp_path):
    (tmp_path / "sheets").mkdir()
    (tmp_path / "sheets" / "sheet-040.html").write_text("last year's")
    with pytest.raises(SystemExit, match="sheet-040.html"):
        run(tmp_path, "--kinds", "knn")


def test_each_problem_prints_on_one_page_with_room_to_work(out, need):
    need(importlib.util.find_spec("playwright"), "The browser tests need requirements-dev.txt.")
    with browser.open_browser(need(browser.find_browser(), browser.NO_BROWSER)) as chromium:
        page = browser.new_page(chromium)
        for name in ("keys/all-keys.html", "all-sheets.html"):
            page.goto((out / name).as_uri())
            assert page.evaluate("document.fonts.ready.then(f => [...f][0].status)") == "loaded"
            too_wide = "all => all.filter(s => s.scrollWidth > s.clientWidth).length"
            assert page.eval_on_selector_all("section", too_wide) == 0
            for paper in ("A4", "Letter"):
                printed = re.findall(rb"/Type /Page\b", page.pdf(format=paper))
                assert len(printed) == STUDENTS * len(KINDS)
        rooms = page.eval_on_selector_all(".room", "all => all.map(room => room.clientHeight)")
        assert min(rooms) * 25.4 / 96 > 110  # millimetres
