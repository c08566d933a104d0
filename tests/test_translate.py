"""The Chinese edition says what the English says, and falls back to it where it cannot."""

import ast
import re
from collections import Counter

import nbformat
import polib
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from slm_helpers import set_language
from slm_helpers.language import _
from tools import course, exercises
from tools.hygiene import broken_links, output_faults
from tools.translate import edition, faithful, places
from tools.translate.catalogue import COMMENT, LABEL, PROSE, STRING, Catalogue
from tools.translate.code import translate_code

ROOT = course.ROOT
SOURCES = places.sources(ROOT)
NOTEBOOKS = [path for path in SOURCES if path.suffix == ".ipynb"]
UPDATE = "The Chinese edition is out of date: run python -m tools.translate"


def each(paths):
    return pytest.mark.parametrize("english", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


def content(notebook):
    return [(cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]


@each(SOURCES)
def test_the_twin_is_what_its_catalogue_gives_and_keeps_every_fact(english):
    catalogue = Catalogue(places.catalogue_of(ROOT, english))
    twin = places.twin(ROOT, english)
    if english.suffix == ".md":
        assert course.markdown(twin) == edition.chinese_page(ROOT, english, catalogue), UPDATE
    else:
        made = edition.chinese_notebook(ROOT, english, catalogue)
        assert content(course.read(twin)) == content(made), UPDATE
        assert list(output_faults(course.read(twin))) == []
    assert list(broken_links(twin)) == []
    assert faults_in(catalogue) == []


def faults_in(catalogue):
    entries = [entry for entry in catalogue.used.values() if entry.translated()]
    return [(entry.msgid, fault) for entry in entries for fault in faithful.faults(entry)]


def test_the_helpers_messages_keep_their_fields():
    assert faults_in(edition.helpers_catalogue(ROOT)) == []


@each(course.solutions())
def test_chinese_exercises_are_made_from_chinese_solutions(english):
    solutions = places.twin(ROOT, english)
    stored = course.read(exercises.exercises_path(solutions))
    assert content(stored) == content(exercises.in_own_language(solutions)), UPDATE
    assert list(broken_links(exercises.exercises_path(solutions))) == []


def test_the_editions_have_the_same_notebooks():
    english = course.chapters() + course.solutions() + course.exercises()
    chinese = filter(course.is_course_notebook, course.CHINESE.rglob("*.ipynb"))
    assert set(chinese) == {places.twin(ROOT, path) for path in english}


def skeleton(source):
    """The code, with its strings reduced to their fields."""
    tree = ast.parse(re.sub(r".*set_language.*", "", source))
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            fields = [part for part in node.values if isinstance(part, ast.FormattedValue)]
            node.values = sorted(fields, key=ast.dump)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = ""
    return ast.dump(tree)


def numbers_shown(cell):
    texts = [o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs]
    words = "\n".join(text for text in texts if not text.startswith("<Figure"))
    return Counter(re.findall(r"\d+(?:\.\d+)?", words))


def prose_facts(cell):
    without_links = re.sub(r"\]\([^)]*\)", "]", cell.source)
    return faithful.facts(without_links)


@each(NOTEBOOKS)
def test_both_editions_have_the_same_code_formulas_and_numbers(english):
    chinese = course.read(places.twin(ROOT, english))
    for ours, theirs in zip(course.read(english).cells, chinese.cells, strict=True):
        if ours.cell_type == "code":
            assert skeleton(ours.source) == skeleton(theirs.source)
            assert numbers_shown(ours) == numbers_shown(theirs), ours.source
        else:
            assert prose_facts(ours) == prose_facts(theirs), ours.source


def catalogue_with(path, *entries):
    file = polib.POFile()
    for kind, english, chinese in entries:
        file.append(polib.POEntry(msgctxt=kind, msgid=english, msgstr=chinese))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(str(file), encoding="utf-8")
    return Catalogue(path)


def test_a_changed_paragraph_falls_back_to_english_and_is_listed(tmp_path):
    english = tmp_path / "notebooks" / "01_a.ipynb"
    english.parent.mkdir()
    catalogue_with(
        places.catalogue_of(tmp_path, english), (PROSE, "Kept.", "保留。"), (PROSE, "Old.", "旧。")
    )

    def translated(text):
        nbformat.write(new_notebook(cells=[new_markdown_cell(text)]), english)
        catalogue = edition.write_twin(tmp_path, english)[0]
        catalogue.save()
        missing = [entry.msgid for entry in catalogue.untranslated()]
        return course.markdown(places.twin(tmp_path, english)), missing

    assert translated("Kept.\n\nNew.") == ("保留。\n\nNew.", ["New."])
    assert translated("Kept.\n\nOld.") == ("保留。\n\n旧。", [])


def test_only_comments_and_messages_change_in_code(tmp_path):
    catalogue = catalogue_with(
        tmp_path / "a.po",
        (COMMENT, "Two\nlines.", "两行。"),
        (LABEL, "age", "年龄"),
        (STRING, "{n:.1f} of {row['age']} {{left}}", "{row['age']} 中的\"{n:.1f}\"{{剩余}}"),
    )
    source = (
        '# Two\n# lines.\nplot("≤", table["age"], xlabel="age", loc="upper left")\n'
        "print(f\"{n:.1f} of {row['age']} {{left}}\")"
    )
    assert translate_code(source, catalogue, str) == (
        '# 两行。\nplot("≤", table["age"], xlabel="年龄", loc="upper left")\n'
        'print(f"{row[\'age\']} 中的\\"{n:.1f}\\"{{剩余}}")'
    )
    assert catalogue.untranslated() == []


@pytest.mark.parametrize(
    ("page", "link", "becomes"),
    [
        ("notebooks/01_a.ipynb", "02_b.ipynb#heading", "02_b.ipynb"),
        ("notebooks/01_a.ipynb", "../docs/helpers.md#limits", "../../docs/helpers.md#limits"),
        ("notebooks/01_a.ipynb", "../docs/book-map.md", "../../docs/zh/book-map.md"),
        ("notebooks/solutions/01_a.ipynb", "../01_a.ipynb", "../01_a.ipynb"),
        ("README.md", "notebooks/01_a.ipynb", "notebooks/zh/01_a.ipynb"),
        ("README.md", "docs/course.png", "docs/zh/course.png"),
        ("README.md", "README.zh.md", "README.md"),
    ],
)
def test_links_stay_in_the_language_where_they_can(page, link, becomes):
    assert places.relink(ROOT, ROOT / page, link) == becomes


@pytest.mark.parametrize(
    ("kind", "english", "chinese", "fault"),
    [
        (PROSE, "It is 0.75.", "它是 0.57。", "lacks 0.75"),
        (PROSE, "So $x^2$.", "所以 $x^3$。", "lacks $x^2$"),
        (PROSE, "[a](b.md)", "[甲](c.md)", "lacks b.md"),
        (PROSE, "**Note.** This", "**注意。**这个", "lacks <strong"),
        (STRING, "{n} rows", "{m} 行", "lacks {n}"),
    ],
)
def test_an_unfaithful_translation_is_found(kind, english, chinese, fault):
    assert fault in faithful.faults(polib.POEntry(msgctxt=kind, msgid=english, msgstr=chinese))


@pytest.mark.parametrize(
    "source", ["from slm_helpers import (\n    load,\n)\n\nload", "import slm_helpers as slm"]
)
def test_the_language_is_switched_before_the_helpers_show_anything(tmp_path, source):
    english = tmp_path / "01_a.ipynb"
    cells = [new_code_cell(source)]
    nbformat.write(new_notebook(cells=cells), english)
    (cell,) = edition.chinese_notebook(tmp_path, english, Catalogue(tmp_path / "a.po")).cells
    try:
        exec(cell.source, {})
        assert _("true class") == "真实类别"
    finally:
        set_language("en")
    assert _("true class") == "true class"
    with pytest.raises(ValueError, match="'en' or 'zh'"):
        set_language("cn")
