"""The command that writes Binder links. No address in this file is ever opened."""

import shutil

import pytest

from tools import course
from tools.links import binder_address, binder_link, with_links, write_links

BINDER = "https://mybinder.org/v2/"


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://github.com/OWNER/NAME", "gh/OWNER/NAME/HEAD"),
        ("https://www.github.com/OWNER/NAME.git/", "gh/OWNER/NAME/HEAD"),
        ("git@github.com:OWNER/NAME.git", "gh/OWNER/NAME/HEAD"),
        ("https://gitlab.com/GROUP/SUB/NAME", "gl/GROUP%2FSUB%2FNAME/HEAD"),
        ("https://git.example/NAME.git", "git/https%3A%2F%2Fgit.example%2FNAME.git/HEAD"),
    ],
)
def test_addresses(address, expected):
    assert binder_address(address) == BINDER + expected


def test_a_branch_name_is_escaped():
    assert binder_address("https://github.com/OWNER/NAME", "a/b").endswith("/NAME/a%2Fb")


@pytest.mark.parametrize(
    ("address", "remedy"),
    [
        ("OWNER/NAME", "whole address"),
        ("https://github.com", "whole address"),
        ("https://github.com/OWNER/NAME/tree/main", "--ref"),
        ("https://me:secret@git.example/NAME", "public address"),
    ],
)
def test_a_bad_address_is_refused(address, remedy):
    with pytest.raises(ValueError, match=remedy):
        binder_address(address)


@pytest.fixture
def copy(tmp_path):
    """The real README, beside empty files named as the chapters are."""
    shutil.copy(course.ROOT / "README.md", tmp_path)
    (tmp_path / "notebooks").mkdir()
    for chapter in course.chapters():
        (tmp_path / "notebooks" / chapter.name).touch()
    return tmp_path


def test_every_chapter_gets_a_link_and_a_second_address_replaces_the_first(copy):
    write_links(copy, BINDER + "first")
    first = course.markdown(copy / "README.md")
    write_links(copy, BINDER + "second")
    assert course.markdown(copy / "README.md") == first.replace("v2/first", "v2/second")
    for path in course.chapters(copy):
        link = f"{BINDER}second?urlpath=lab/tree/notebooks/{path.name}"
        assert binder_link(copy, path) == link and f"({link})" in course.markdown(
            copy / "README.md"
        )


def test_the_chinese_readme_opens_the_chinese_chapters(copy):
    english = with_links(course.markdown(copy / "README.md"), None)
    chinese = english.replace("(notebooks/", "(notebooks/zh/")
    (copy / "README.zh.md").write_text(chinese, encoding="utf-8")
    write_links(copy, "B")
    linked = course.markdown(copy / "README.zh.md")
    assert linked.count("(B?urlpath=lab/tree/notebooks/zh/") == len(course.chapters())
    assert with_links(linked, None) == chinese


def test_only_links_between_the_markers_change(tmp_path):
    link = "[One](notebooks/01_a.ipynb)"
    page = f"{link}\n<!-- chapters:start -->\n| {link}%s | 距离 |\n<!-- chapters:end -->\n{link}\n"
    (tmp_path / "README.md").write_text(page % "", encoding="utf-8")
    write_links(tmp_path, "B")
    added = " ([Binder](B?urlpath=lab/tree/notebooks/01_a.ipynb))"
    assert course.markdown(tmp_path / "README.md") == page % added


def test_an_unlisted_chapter_is_named_and_nothing_is_written(copy):
    (copy / "notebooks" / "99_new.ipynb").touch()
    with pytest.raises(ValueError, match="99_new.ipynb"):
        write_links(copy, BINDER)
    assert (copy / "README.md").read_bytes() == (course.ROOT / "README.md").read_bytes()
