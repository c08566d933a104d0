"""Running notebooks for the site: the cache, and the choice of frames."""

import math

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.web import runs
from tools.web.frames import thin


def test_thinning_is_even_and_keeps_the_ends_and_the_start():
    rng = np.random.default_rng(0)
    for _ in range(300):
        sizes = rng.integers(1, 40, size=rng.integers(1, 4))
        options = {f"x{i}": list(range(size)) for i, size in enumerate(sizes)}
        first = {name: int(rng.choice(values)) for name, values in options.items()}
        limit = int(rng.integers(1, 100))
        kept = thin(options, first, limit)
        assert math.prod(map(len, kept.values())) <= max(limit, 3 ** len(sizes))
        assert kept == options or sizes.prod() > limit
        for name, values in kept.items():
            assert {0, first[name], options[name][-1]} <= set(values)
            assert values == sorted(set(values))
            even_step = options[name][-1] / max(len(values) - 1, 1)
            assert max(np.diff(values), default=0) <= 2 * even_step + 1


def test_a_menu_stays_whole_while_a_slider_can_give_way():
    options = {"menu": list("abcdefghij"), "k": list(range(9))}
    kept = thin(options, {"menu": "a", "k": 0}, 30)
    assert kept == {"menu": options["menu"], "k": [0, 4, 8]}


def write(path, code, prose="# Title"):
    nbformat.write(new_notebook(cells=[new_markdown_cell(prose), new_code_cell(code)]), path)


def test_a_notebook_runs_again_when_its_code_or_a_file_that_it_uses_changes(tmp_path, capsys):
    path = tmp_path / "01_a.ipynb"

    def printed_and_ran():
        text = runs.fresh(path, 2, tmp_path).cells[1].outputs[0].text
        return text.strip(), "Running" in capsys.readouterr().out

    code = "import mine\nprint(mine.word, open('table.csv').read())"
    write(path, code)
    (tmp_path / "table.csv").write_text("1")
    (tmp_path / "mine.py").write_text("word = 'old'")
    assert printed_and_ran() == ("old 1", True)
    write(path, code, prose="# Another title")
    assert printed_and_ran() == ("old 1", False)
    (tmp_path / "table.csv").write_text("2")
    assert printed_and_ran() == ("old 2", True)
    (tmp_path / "mine.py").write_text("word = 'newer'")
    assert printed_and_ran() == ("newer 2", True)
    write(path, "print(3)")
    assert printed_and_ran() == ("3", True)


def test_a_frame_that_cannot_be_drawn_stops_the_build_and_is_named(tmp_path):
    code = """
import matplotlib.pyplot as plt
from slm_helpers import explore
explore(lambda k=1: plt.plot([1 / k]), k=[0, 1])"""
    write(tmp_path / "01_a.ipynb", code)
    with pytest.raises(runs.RunError, match=r"(?s)01_a.ipynb.*the controls at \{'k': 0\}"):
        runs.fresh(tmp_path / "01_a.ipynb", 2, tmp_path)
