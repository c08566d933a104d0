"""A course of one chapter in two languages, with every kind of thing that the site must show."""

import base64
import io

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from tools.links import write_links

SECRET = "my-private-answer"
DRAWING = """\
# Draw a <square> of one colour.
def draw(red=100, name="a<b", dark=False):
    print(f"{label} {red} {name} {dark}")
    plt.figure(figsize=(2, 1)).subplots().imshow([[[red, 255 * (name == "c"), 255 * dark]]])


explore(draw, red=range(0, 201), name=["a<b", "c"], dark=False)"""
QUIZ = 'check.add_quiz("Quiz 1", right="b", a="<i>It costs $5 or $x.", b="%s")'
SENTENCE = "A long sentence that goes on and on, well past the edge of any telephone's screen."


def picture(width, height):
    file = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(file, "png")
    return file.getvalue()


def text(kind, source, **fields):
    return new_markdown_cell(source, metadata={"slideshow": {"slide_type": kind}}, **fields)


def code(kind, source, **metadata):
    """A code cell as a live presentation leaves it."""
    saved = new_output("display_data", {"text/plain": "VBox(children=(HBox("})
    metadata["slideshow"] = {"slide_type": kind}
    return new_code_cell(source, metadata=metadata, outputs=[saved])


def chapter(title, up):
    pasted = {"a b.png": {"image/png": base64.b64encode(picture(3000, 2000)).decode()}}
    links = f"[good]({up}docs/terms.md#Gain-ratio) [bad]({up}docs/terms.md#no)"
    return [
        text("slide", f"# {title}\n{links} [code]({up}slm_helpers/knn.py)"),
        text("", r"Take $c$, then $\alpha$ times $\frac{1}{2}$ of a kd-tree."),
        code("skip", "import matplotlib.pyplot as plt\nfrom slm_helpers import explore"),
        code("skip", "label = 'early'  # skipped"),
        text("slide", f"## Idea\n[gone](02_gone.ipynb) [home]({up}README.md)"),
        text("fragment", "later"),
        text("", "with it"),
        text("notes", f"Work out $2.46 - 9$ aside, with the [terms]({up}docs/terms.md)."),
        code("subslide", "print('<b>x</b>')  # hidden_code", tags=["hide-input-on-slide"]),
        text("slide", "## Slider"),
        code("", DRAWING, jupyter={"source_hidden": True}, alt='A "square".'),
        code("skip", "label = 'late'"),
        text("slide", "## Pasted\nLook:\n![](attachment:a%20b.png)", attachments=pasted),
        text("slide", f"## Beside\n![Tall]({up}notebooks/照片.png)"),
        text("slide", "## Printed\n" + r"$1 \text{比特}$"),
        code("", f"print({SENTENCE!r})\nprint('a  b' + '  c' * 28)\nprint('d  e' + '  f' * 28)"),
    ]


def solutions(title, reason):
    return [
        text("", f"# {title}"),
        code("", "from slm_helpers import Checks\ncheck = Checks()"),
        code("", "### BEGIN SOLUTION\nworked = 42\n### END SOLUTION"),
        text("", "## 1\n- a list\n\nthen\n\n- **(a)** $x$\n- **(b)** y"),
        code("", QUIZ % reason, tags=["key"]),
        code("", '### BEGIN SOLUTION\nchoice = "b"\n### END SOLUTION\ncheck("Quiz 1", choice)'),
    ]


def write_course(root):
    listing = "<!-- chapters:start -->\n[One](notebooks/%s01_one.ipynb)\n<!-- chapters:end -->\n"
    files = {
        "README.md": "# Course\n[中文](README.zh.md)\n" + listing % "",
        "README.zh.md": "# 课程\n[English](README.md)\n" + listing % "zh/",
        "docs/terms.md": "# Terms\n## Gain ratio\n[One](../notebooks/01_one.ipynb)",
        "slm_helpers/knn.py": "def vote(): ...\n",
        "data/README.md": "# Data\n`iris`",
        "data/iris.csv": "a\n1\n",
        "data/mine.csv": SECRET,
        "notebooks/mine.csv": SECRET,
    }
    notebooks = {
        "01_one": chapter("One", "../"),
        "zh/01_one": chapter("信息增益与剪枝", "../../"),
        "solutions/01_one": solutions("Solutions", "Because."),
        "zh/solutions/01_one": solutions("解答", "因为。"),
    }
    for name in ["exercises/01_one", "exercises/01_mine", "zh/exercises/01_one", "01_one-Copy1"]:
        notebooks[name] = [text("", f"# {SECRET}")]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    for name, cells in notebooks.items():
        notebook = new_notebook(cells=cells, metadata=kernel)
        files[f"notebooks/{name}.ipynb"] = nbformat.writes(notebook)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding="utf-8")
    (root / "notebooks" / "照片.png").write_bytes(picture(600, 2400))
    write_links(root, "https://binder.example")
