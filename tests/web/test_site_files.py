"""The built sites, read as files."""

import doctest
import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from small_course import SECRET

import slm_helpers
from tools import course
from tools.hygiene import output_faults
from tools.site.download import ARCHIVE, course_files
from tools.web import assets

pytestmark = pytest.mark.xdist_group("site")


def parse(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def broken_links(site):
    """Each link on the site that leads to no file or no anchor within it."""
    pages = {path: parse(path) for path in site.rglob("*.html") if "_static" not in path.parts}
    ids = {path: {tag["id"] for tag in page.select("[id]")} for path, page in pages.items()}
    broken = []
    for path, page in pages.items():
        for tag in page.select("a[href]"):
            link = urlsplit(tag["href"])
            if link.scheme:
                continue
            target = Path(os.path.normpath(path.parent / unquote(link.path or path.name)))
            found = target.is_file() and target.is_relative_to(site)
            if not found or (link.fragment and unquote(link.fragment) not in ids.get(target, ())):
                broken.append(f"{path.relative_to(site).as_posix()}: {tag['href']}")
    return sorted(broken)


def test_the_course_has_every_figure_slider_and_quiz(site):
    for path in course.chapters() + course.solutions():
        page = parse(site / path.relative_to(course.ROOT).with_suffix(".html"))
        code = [cell for cell in course.read(path).cells if cell.cell_type == "code"]
        figures = [
            out for cell in code for out in cell.outputs if "image/png" in out.get("data", {})
        ]
        source = "".join(cell.source for cell in code)
        assert len(page.select("img.figure")) == len(figures), path
        assert len(page.select(".knobs")) == source.count("explore("), path
        assert len(page.select(".quiz .right")) == source.count("add_quiz("), path
    for path in course.chapters():
        for folder in ("notebooks", "slides"):
            assert "Saved picture" not in parse(site / folder / f"{path.stem}.html").text


def test_no_link_of_the_course_is_broken(site):
    assert broken_links(site) == []


def test_the_reference_has_every_public_name_with_its_docstring_and_example(small_site):
    headings = parse(small_site / "reference.html").select("article h2")
    assert [heading.text for heading in headings] == slm_helpers.__all__
    for heading in headings:
        if callable(thing := getattr(slm_helpers, heading.text)):
            shown = heading.find_next(class_="docstring")
            assert thing.__doc__.strip().splitlines()[0].replace("`", "") in shown.text
            listings = "".join(listing.text for listing in shown.select("pre.example"))
            for example in doctest.DocTestParser().get_examples(thing.__doc__):
                assert ">>> " + example.source.splitlines()[0] in listings
                assert example.want.strip() in listings
    assert ".prune(alpha)" in headings[0].parent.text


def test_the_download_has_every_file_that_git_has(need):
    need(shutil.which("git") and (course.ROOT / ".git").exists(), "This is not a git clone.")
    listed = subprocess.check_output(["git", "ls-files", "-z"], cwd=course.ROOT).decode()
    packed_apart_or_not_needed = ("notebooks/", ".github/", ".ci/")
    names = [name for name in listed.split("\0") if not name.startswith(packed_apart_or_not_needed)]
    tracked = {course.ROOT / name for name in names if (course.ROOT / name).is_file()}
    assert tracked - set(course_files(course.ROOT)) == set(), "add these to PATTERNS"


def test_the_lock_file_names_no_registry():
    lock = json.loads((assets.WEB / "package-lock.json").read_text())
    packages = [package for name, package in lock["packages"].items() if name]
    assert packages and all("integrity" in p and "resolved" not in p for p in packages)


def test_a_folder_with_other_files_is_not_overwritten(build_site, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    result = build_site(course.ROOT, tmp_path)
    assert result.returncode == 1 and "Choose an empty folder" in result.stderr
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_missing_picture_is_named(build_site, tmp_path):
    (tmp_path / "README.md").write_text("# Course\n![](gone.png)")
    result = build_site(tmp_path, tmp_path / "site")
    assert result.returncode == 1 and "a picture that is not there: gone.png" in result.stderr


def test_a_second_build_runs_nothing(build_site, small_site, tmp_path):
    result = build_site(small_site.parent, tmp_path, "--frames", "20")
    assert result.returncode == 0 and "Running" not in result.stdout
    deck = Path("slides", "01_one.html")
    assert (tmp_path / deck).read_bytes() == (small_site / deck).read_bytes()


def test_nothing_that_a_learner_or_a_presentation_saved_is_published(small_site):
    contents = [path.read_bytes() for path in small_site.rglob("*") if path.is_file()]
    with zipfile.ZipFile(small_site / ARCHIVE) as archive:
        names = {name.removeprefix("slm-course/") for name in archive.namelist()}
        contents += map(archive.read, archive.namelist())
    assert not [text for text in contents if SECRET.encode() in text or b"VBox(" in text]
    assert {"README.zh.md", "data/iris.csv", "notebooks/照片.png"} <= names
    assert {name for name in names if name.endswith(".ipynb")} == {
        f"notebooks/{edition}{folder}01_one.ipynb"
        for edition in ("", "zh/")
        for folder in ("", "exercises/", "solutions/")
    }


def test_a_downloaded_notebook_has_a_picture_in_place_of_its_slider(small_site):
    notebook = course.read(small_site / "notebooks" / "01_one.ipynb")
    nbformat.validate(notebook)
    assert list(output_faults(notebook)) == []
    printed, figure = next(cell for cell in notebook.cells if "explore(" in cell.source).outputs
    assert printed.text.endswith("early 100 a<b False\n") and list(figure.data) == ["image/png"]


def test_only_solutions_show_answers_and_they_show_no_markers(small_site):
    solutions, exercises = (
        parse(small_site / "notebooks" / folder / "01_one.html").article.text
        for folder in ("solutions", "exercises")
    )
    assert "worked = 42" in solutions and "SOLUTION" not in solutions
    assert "42" not in exercises


def test_broken_links_are_found_in_pages_and_decks(small_site):
    assert broken_links(small_site) == [
        f"{edition}{folder}/01_one.html: {link}"
        for edition in ("", "zh/")
        for folder in ("notebooks", "slides")
        for link in ("../docs/terms.html#no", "02_gone.ipynb")
    ]


def test_slide_types_and_hidden_input(small_site):
    deck = parse(small_site / "slides" / "01_one.html")
    _, idea, output, *_ = deck.select("section")
    assert "skipped" not in deck.text
    assert [(p.text, p["data-fragment-index"]) for p in idea.select(".fragment")] == [
        ("later", "1"),
        ("with it", "1"),
    ]
    assert "aside" in idea.aside.text and "aside" not in idea.div.text
    assert output.div.text.split() == ["Idea", "<b>x</b>"]
    assert "hidden_code" in parse(small_site / "notebooks" / "01_one.html").text


def test_a_drawing_cell_is_folded_and_its_figure_described(small_site):
    page, deck = (parse(small_site / folder / "01_one.html") for folder in ("notebooks", "slides"))
    (folded,) = page.select("details:not([open])")
    assert folded.summary.text == "Draw a <square> of one colour." and "def draw" in folded.text
    assert "def draw" not in deck.text
    assert page.select_one(".figure")["alt"] == deck.select_one(".figure")["alt"] == 'A "square".'


def test_punctuation_stays_with_the_formula_before_it(small_site):
    deck = parse(small_site / "slides" / "01_one.html")
    assert [maths.text for maths in deck.select(".math.inline")[:2]] == [r"\(c\),", r"\(\alpha\)"]


@pytest.mark.parametrize("edition", ["", "zh/"])
def test_binder_links_reach_the_front_page_and_the_notebooks(small_site, edition):
    link = f'a[href="https://binder.example?urlpath=lab/tree/notebooks/{edition}%s01_one.ipynb"]'
    assert parse(small_site / edition / "index.html").select(link % "")
    for folder in ("", "exercises/"):
        page = parse(small_site / edition / "notebooks" / folder / "01_one.html")
        assert page.select(link % folder)


def test_each_page_declares_its_language_and_has_a_twin(small_site):
    english = [path for path in small_site.rglob("*.html") if small_site / "zh" not in path.parents]
    assert len(english) > 10
    for path in english:
        twin = small_site / "zh" / path.relative_to(small_site)
        for here, tag, there in [(path, "en-GB", twin), (twin, "zh-CN", path)]:
            page = parse(here)
            assert page.html["lang"] == tag
            assert (here.parent / page.select_one(".switch")["href"]).resolve() == there.resolve()


def test_an_english_page_keeps_its_chinese_reader_in_their_edition(small_site):
    page = parse(small_site / "zh" / "docs" / "terms.html")
    assert page.select(".notice") and page.article["lang"] == "en-GB"
    assert page.article.a["href"] == "../notebooks/01_one.html"
    assert parse(small_site / "zh" / "index.html").article.a["href"] == "../index.html"
    assert parse(small_site / "index.html").article.a["href"] == "zh/index.html"
