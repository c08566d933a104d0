"""Build the site from the stored notebooks: python -m tools.site [--out DIR]

It holds the README, chapters, exercises, solutions, decks, docs and the helpers' reference.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

from tools import assets, course
from tools.decks import write_deck
from tools.exercises import SOLUTION
from tools.hygiene import anchor
from tools.layout import site_link, sources
from tools.links import binder_links
from tools.reference import reference_page

MARKER = ".built-by-tools-site"
SETTINGS = {
    "extensions": ["myst_nb"],
    "language": "en",
    "smartquotes": False,
    "nb_execution_mode": "off",
    "nb_code_prompt_show": "Show how this is checked",
    "nb_code_prompt_hide": "Hide how this is checked",
    "myst_enable_extensions": ["amsmath", "colon_fence", "dollarmath", "html_image"],
    "myst_dmath_double_inline": True,
    "myst_all_links_external": True,  # `site_link` resolves them
    "myst_update_mathjax": False,
    "mathjax_path": "npm/mathjax/es5/tex-svg-full.js",
    "suppress_warnings": ["myst.header"],
    "html_theme": "sphinx_book_theme",
    "html_theme_options": {
        "use_download_button": False,
        "use_fullscreen_button": False,
        "navbar_persistent": [],  # or there are two search boxes
        "footer_content_items": [],
    },
    "html_context": {"default_mode": "light"},
    "html_css_files": ["site.css"],
    "html_js_files": [("maths.js", {"priority": 100}), "search.js"],
    "html_copy_source": False,
    "html_use_index": False,
}


def _toctree(names: list[str], options: str = "") -> str:
    return "\n\n```{toctree}\n:maxdepth: 1\n" + options + "\n" + "\n".join(names) + "\n```\n"


def _companions(notebook: Path, root: Path) -> str:
    """A row of links to the other forms of a chapter."""
    name = notebook.name
    to_chapters = "" if notebook.parent.name == "notebooks" else "../"
    forms = {"Chapter": name, "Exercises": f"exercises/{name}", "Solutions": f"solutions/{name}"}
    links = {
        label: to_chapters + form.removesuffix(".ipynb") + ".html"
        for label, form in forms.items()
        if (root / "notebooks" / form).exists() and root / "notebooks" / form != notebook
    }
    if not to_chapters:
        links = {"Slides": f"../slides/{notebook.stem}.html", **links}
    if binder := binder_links(root).get(name):
        folder = notebook.parent.relative_to(root).as_posix()
        links["Run on Binder"] = binder.replace("lab/tree/notebooks", f"lab/tree/{folder}")
    anchors = "".join(f'<a href="{address}">{label}</a>' for label, address in links.items())
    return f'<p class="companions">{anchors}</p>'


def _stage(root: Path, stage: Path) -> None:
    """Lay out Sphinx's input: the pages, the reference and the tables of contents."""
    for source in [*sources(root), *root.glob("docs/**/*.png"), *root.glob("docs/**/*.svg")]:
        copy = stage / source.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".ipynb":
            notebook = course.read(source)
            notebook.metadata.language_info = {"name": "python", "file_extension": ".py"}
            for cell in notebook.cells:
                if cell.cell_type == "code":  # the markers mean nothing to a reader
                    cell.source = SOLUTION.sub(lambda block: block["body"].rstrip(), cell.source)
                if "key" in cell.metadata.get("tags", []):  # a check's set-up: fold it away
                    cell.metadata.tags.append("hide-input")
                cell.metadata.mystnb = {"image": {"alt": cell.metadata.get("alt", "")}}
                if course.is_folded(cell):
                    line = cell.source.partition("\n")[0].removeprefix("# ")
                    cell.metadata.mystnb.update(code_prompt_show=line, code_prompt_hide=line)
                    cell.metadata.tags = ["hide-input"]
            nbformat.write(notebook, copy)
        else:
            shutil.copyfile(source, copy)

    def names(paths: list[Path]) -> list[str]:
        return ["/" + path.relative_to(root).with_suffix("").as_posix() for path in paths]

    decks = [f"- [{course.title(c)}](slides/{c.stem}.html)" for c in course.chapters(root)]
    how_to = "Arrow keys move, S shows the speaker notes, F fills the screen and Esc shows all."
    prose = [path for path in sources(root)[1:] if path.suffix == ".md"]
    pages = {
        "exercises": "# Exercises\n\nRun them in JupyterLab to have your answers checked."
        + _toctree(names(course.exercises(root))),
        "solutions": "# Solutions" + _toctree(names(course.solutions(root))),
        "decks": "\n".join(["# Slides\n", how_to, "", *decks]),
        "reference": reference_page(),
        "index": course.markdown(root / "README.md")
        + _toctree(names(course.chapters(root)), ":hidden:\n:caption: Chapters\n")
        + _toctree(["exercises", "solutions", "decks"], ":hidden:\n:caption: Practise and teach\n")
        + _toctree(["reference", *names(prose)], ":hidden:\n:caption: Look up\n"),
    }
    (stage / "README.md").unlink()
    for name, text in pages.items():
        (stage / f"{name}.md").write_text(text, encoding="utf-8")


def _adapt(doctree: nodes.document, name: str, root: Path, out: Path) -> None:
    """Make a parsed page behave as it does in Jupyter: its links, headings and displayed maths."""
    pages = {path.relative_to(root).with_suffix("").as_posix(): path for path in sources(root)}
    source = pages.get("README" if name == "index" else name)
    for section in doctree.findall(nodes.section):
        short = anchor(section[0].astext())
        if short and short not in doctree.ids:
            section["ids"].append(short)
            doctree.ids[short] = section
    for maths in doctree.findall(nodes.math_block):
        if not (maths.get("nowrap") or maths.get("no-wrap")):  # Sphinx would wrap it in `split`
            maths["no-wrap"] = True
            maths[:] = [nodes.Text(rf"\[{maths.astext()}\]")]
    if source is None:
        return
    for link in list(doctree.findall(nodes.reference)):
        if address := site_link(link.get("refuri", ""), source, f"{name}.html", root, out):
            link["refuri"] = address
        else:
            link.replace_self(nodes.inline("", "", *link.children))
    if source.suffix == ".ipynb" and (first := doctree.next_node(nodes.section)):
        first.insert(1, nodes.raw("", _companions(source, root), format="html"))


def build(root: Path, out: Path) -> int:
    """Build the course at `root` into the folder `out`. Return 1 if Sphinx had warnings."""
    if (out / MARKER).exists():
        shutil.rmtree(out)
    elif out.exists() and (out.is_file() or any(out.iterdir())):
        sys.exit(f"{out} holds other files than an earlier build. Choose an empty folder.")
    out.mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()

    name = course.title(root / "README.md")
    settings = {**SETTINGS, "project": name, "html_title": name}
    with tempfile.TemporaryDirectory() as folder:
        stage, pages, cache = (Path(folder).resolve() / part for part in ("in", "out", "cache"))
        assets.copy_to(pages / "_static")
        _stage(root, stage)
        app = Sphinx(stage, None, pages, cache, "html", settings, status=None, warningiserror=True)
        app.connect("doctree-read", lambda _, tree: _adapt(tree, app.env.docname, root, out), 100)
        app.build()
        shutil.copytree(pages, out, dirs_exist_ok=True)
    for chapter in course.chapters(root):
        write_deck(chapter, root, out)
    print(f"The site is in {out}. Open its index.html.")
    return app.statuscode


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=course.ROOT / "build" / "site", metavar="DIR")
    parser.add_argument("--root", type=Path, default=course.ROOT, help="the course to build")
    arguments = parser.parse_args()
    sys.exit(build(arguments.root.resolve(), arguments.out.resolve()))
