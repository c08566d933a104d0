"""Letters that the bundled font lacks are drawn with an installed one."""

import io

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.font_manager import fontManager

from slm_helpers import ID3Classifier, plot_classes, plot_confusion, plot_scores, plot_tree
from slm_helpers.plots import fonts

LABELS = ["臺灣", "東駅", "이름", "ชื่อ"]
POINTS = [[0, 0], [1, 1], [2, 2], [3, 3]]


def write_font(path, letters):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 700))
    pen.lineTo((900, 0))
    pen.closePath()
    glyph = pen.glyph()
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder([".notdef", "wedge"])
    font.setupCharacterMap(dict.fromkeys(map(ord, letters), "wedge"))
    font.setupGlyf({".notdef": glyph, "wedge": glyph})
    font.setupHorizontalMetrics({".notdef": (1000, 0), "wedge": (1000, 0)})
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Wedge Sans", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)


@pytest.fixture
def installed_font(tmp_path, monkeypatch):
    plt.switch_backend("Agg")
    fonts.register_fonts()
    before = list(fonts.FONTS)
    monkeypatch.setattr(fontManager, "ttflist", list(fontManager.ttflist))
    write_font(tmp_path / "wedge.ttf", "".join(LABELS))
    fontManager.addfont(tmp_path / "wedge.ttf")
    fonts._add_font_for.cache_clear()
    yield
    fonts.FONTS[:] = before
    fonts._add_font_for.cache_clear()
    plt.close("all")


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize(
    "draw",
    [
        lambda: plot_classes(POINTS, LABELS),
        lambda: plot_confusion(LABELS, LABELS),
        lambda: plot_tree(ID3Classifier().fit(pd.DataFrame({"이름": LABELS}), LABELS)),
        lambda: plot_scores(pd.DataFrame({"臺灣": [0.5, 0.6]}), xlabel="이름"),
    ],
)
def test_no_glyph_is_missing(installed_font, draw):
    draw().figure.savefig(io.BytesIO())
    assert len(fonts.FONTS) > 2
