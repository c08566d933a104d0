"""Live decks, by the steps of docs/teaching.md. Scripts only read the page; keys and clicks act."""

from itertools import cycle
from urllib.parse import urlsplit

import nbformat
import pytest
from lab import PANEL, Lab, open_lab
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from tools import browser

pytestmark = pytest.mark.xdist_group("lab")

CHAPTER = "notebooks/09_cart.ipynb"
SHOWN = ".deck .jp-Cell:visible"
OVERFLOW = (
    "slide => slide.scrollHeight - slide.clientHeight + slide.scrollWidth - slide.clientWidth"
)
# JupyterLab's keys that change a notebook, and those that clickers send.
STRAY_KEYS = """
    b b x a d d m y r z Shift+Z c v 1 Shift+M . . F5 Shift+F5 Escape Escape b b Enter x Tab Enter x
    Delete Backspace Control+x Control+v Control+z Control+Shift+ArrowDown Control+Shift+Minus 0 0
""".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def lab(need, tmp_path_factory):
    with open_lab(need, tmp_path_factory.mktemp("lab")) as opened:
        yield opened


@pytest.fixture(scope="module")
def chapter(lab):
    lab.open(CHAPTER)
    lab.run_all()
    return lab


@pytest.fixture
def deck(chapter):
    """The chapter's page, just after Start Deck."""
    start(chapter.page)
    yield chapter.page
    stop(chapter.page)


@pytest.fixture
def new_tab(lab):
    """A second window on the same server, which leaves the chapter as it is."""
    page = browser.new_page(lab.page.context.browser)
    yield Lab(page, lab.folder, lab.server)
    page.close()


def start(page, command="Start Deck"):
    page.keyboard.press("ControlOrMeta+Shift+C")
    page.locator(".lm-CommandPalette-input:focus").press_sequentially(command)
    page.locator(".lm-CommandPalette-item.lm-mod-active", has_text=command).wait_for()
    page.keyboard.press("Enter")
    page.locator(".deck-buttons").wait_for()


def stop(page):
    page.keyboard.press("Shift+Escape")
    page.locator("#jp-MainMenu").wait_for()


def in_sight(page):
    """The positions in the notebook of the cells that the audience sees."""
    return page.evaluate(
        f"""{PANEL}.content.widgets.flatMap((cell, index) =>
            cell.node.checkVisibility({{ visibilityProperty: true }}) ? [index] : [])"""
    )


def slides_of(lab):
    """The positions of each slide's cells, for a notebook with no subslide and no fragment."""
    slides = []
    for index, cell in enumerate(lab.cells()):
        kind = cell["metadata"]["slideshow"]["slide_type"]
        if kind == "slide":
            slides.append([index])
        elif kind == "":
            slides[-1].append(index)
    return slides


def turn_to(lab, is_wanted):
    """Press Page Down as far as the first slide with such a cell, and return that cell."""
    cells = lab.cells()
    for slide in slides_of(lab):
        for index in slide:
            if is_wanted(cells[index], index):
                assert index in in_sight(lab.page)
                return lab.page.locator(SHOWN).nth(in_sight(lab.page).index(index))
        lab.page.keyboard.press("PageDown")
    raise AssertionError("The chapter has no such slide.")


def has_slider(cell, _index):
    return "widget-view" in str(cell.get("outputs"))


def code_before_a_note(lab):
    """Turn to a cell from which JupyterLab's own Shift+Enter would move to a speaker's note."""
    kinds = [cell["metadata"]["slideshow"]["slide_type"] for cell in lab.cells()] + [""]

    def is_wanted(cell, index):
        folded = cell["metadata"].get("jupyter", {}).get("source_hidden")
        return cell["cell_type"] == "code" and not folded and kinds[index + 1] == "notes"

    return turn_to(lab, is_wanted)


def contents(lab):
    return [(cell["id"], cell["cell_type"], cell["source"]) for cell in lab.cells()]


def assert_fits(page):
    slide = page.locator(".deck .jp-WindowedPanel-viewport")
    assert slide.bounding_box() == {"x": 0, "y": 0, **page.viewport_size}
    assert slide.evaluate(OVERFLOW) == 0, slide.inner_text()


def wait_for_new_picture(page, picture, old_source):
    page.wait_for_function(
        "([image, old]) => image.src != old && image.complete && image.naturalWidth > 0",
        arg=[picture.element_handle(), old_source],
    )


def drag_slider_and_see_the_picture_change(page, cell):
    picture, handle = cell.locator("img.widget-image"), cell.locator(".noUi-handle").first
    handle.scroll_into_view_if_needed()
    before, source = picture.screenshot(), picture.get_attribute("src")
    handle.hover()
    page.mouse.down()
    track = cell.locator(".noUi-base").first.bounding_box()
    near_left = handle.bounding_box()["x"] < track["x"] + track["width"] / 2
    page.mouse.move(track["x"] + track["width"] * near_left, track["y"])
    page.mouse.up()
    wait_for_new_picture(page, picture, source)
    assert picture.screenshot() != before


def write_notebook(lab, name, *cells):
    kernel = {"name": "python3", "display_name": "Python 3"}
    notebook = new_notebook(cells=list(cells), metadata={"kernelspec": kernel})
    nbformat.write(notebook, lab.folder / "notebooks" / name)
    return f"notebooks/{name}"


def text(kind, source):
    return new_markdown_cell(source, metadata={"slideshow": {"slide_type": kind}})


def code(kind, source, **metadata):
    return new_code_cell(source, metadata={"slideshow": {"slide_type": kind}, **metadata})


def test_run_all_then_start_deck_shows_the_first_slide(chapter, deck):
    assert in_sight(deck) == [0] and deck.locator(".deck h1").is_visible()
    cells = [cell for cell in chapter.cells() if cell["cell_type"] == "code"]
    assert any(has_slider(cell, None) for cell in cells)  # a stored chapter has only its picture
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"] == []


def test_each_key_shows_the_next_slide_whole_and_in_large_type(chapter, deck):
    slides, cells = slides_of(chapter), chapter.cells()
    for slide, key in zip(slides, cycle(["PageDown", "ArrowRight", "Space"])):
        assert in_sight(deck) == slide
        assert_fits(deck)
        prose = deck.locator(".deck .jp-RenderedMarkdown:visible").first
        assert prose.evaluate("text => parseFloat(getComputedStyle(text).fontSize)") >= 24
        listings = [cells[i]["source"] for i in slide if cells[i]["cell_type"] == "code"]
        unfolded = [source for source in listings if not source.startswith("# Draw")]
        assert deck.locator(".deck .jp-CodeCell .jp-Cell-inputWrapper:visible").count() == len(
            unfolded
        )
        deck.keyboard.press(key)
    assert in_sight(deck) == slides[-1]
    for slide, key in zip(slides[-2::-1], cycle(["PageUp", "ArrowLeft"])):
        deck.keyboard.press(key)
        assert in_sight(deck) == slide


def test_shift_enter_runs_the_code_and_keeps_the_slide(chapter, deck):
    cell = code_before_a_note(chapter)
    slide, prompt = in_sight(deck), cell.locator(".jp-InputPrompt")
    count = prompt.text_content()
    cell.click()
    deck.keyboard.press("Shift+Enter")
    prompt.filter(has_not_text=count).filter(has_not_text="*").wait_for(state="attached")
    assert in_sight(deck) == slide
    deck.keyboard.press("PageDown")
    assert in_sight(deck)[0] > slide[-1]


@pytest.mark.parametrize(
    "clicked", [".jp-RenderedMarkdown", ".jp-InputArea-editor", ".noUi-handle"]
)
def test_no_stray_key_edits_the_chapter(chapter, deck, clicked):
    before = contents(chapter)
    turn_to(chapter, has_slider) if clicked == ".noUi-handle" else code_before_a_note(chapter)
    slide = in_sight(deck)
    box = deck.locator(f".deck {clicked}:visible").first.bounding_box()
    clicks = 2 if clicked == ".jp-RenderedMarkdown" else 1  # as when pointing out a word
    deck.mouse.click(box["x"] + 10, box["y"] + 10, click_count=clicks)
    for key in STRAY_KEYS:
        deck.keyboard.press(key)
        assert in_sight(deck) == slide, key
    assert contents(chapter) == before
    assert deck.locator(".jp-Dialog").count() == 0


@pytest.mark.parametrize("key", ["b", "."])
def test_a_clicker_blanks_the_screen_and_brings_it_back(deck, key, tmp_path):
    def brightest():
        deck.screenshot(
            path=tmp_path / "slide.png", clip={"x": 0, "y": 0, "width": 1280, "height": 680}
        )
        return Image.open(tmp_path / "slide.png").convert("L").getextrema()[1]

    deck.keyboard.press(key)
    assert brightest() == 0
    deck.keyboard.press(key)
    assert brightest() == 255


def test_a_double_click_edits_code_and_shift_enter_runs_it(chapter, deck):
    cell = code_before_a_note(chapter)
    slide, before = in_sight(deck), contents(chapter)
    cell.locator(".jp-Cell-inputWrapper").dblclick()
    for key in ("ControlOrMeta+Home", "ArrowUp", "ControlOrMeta+End", "ArrowDown", "Enter"):
        deck.keyboard.press(key)
    deck.keyboard.type("6 * 7 * 1001")
    deck.keyboard.press("Shift+Enter")
    cell.locator(".jp-OutputArea", has_text="42042").wait_for()
    deck.keyboard.press("x")  # the code is locked again
    assert in_sight(deck) == slide
    changed = [(old, new) for old, new in zip(before, contents(chapter), strict=True) if old != new]
    ((old, new),) = changed
    assert new[2] == old[2] + "\n6 * 7 * 1001"


def test_page_down_turns_the_slide_after_a_slider_is_dragged(chapter, deck):
    slides = slides_of(chapter)
    drag_slider_and_see_the_picture_change(deck, turn_to(chapter, has_slider))
    following = slides[slides.index(in_sight(deck)) + 1]
    deck.keyboard.press("PageDown")
    assert in_sight(deck) == following


def test_one_tab_reaches_the_slider_and_page_down_leaves_it_as_it_is(chapter, deck):
    cell = turn_to(chapter, has_slider)
    slide, picture = in_sight(deck), cell.locator("img.widget-image")
    source, value = picture.get_attribute("src"), cell.locator(".noUi-handle").first
    assert picture.bounding_box()["height"] >= 300
    deck.keyboard.press("Tab")
    deck.keyboard.press(
        "ArrowLeft" if float(value.get_attribute("aria-valuenow")) else "ArrowRight"
    )
    wait_for_new_picture(deck, picture, source)
    chosen = value.get_attribute("aria-valuenow")
    deck.keyboard.press("PageDown")
    assert in_sight(deck)[0] > slide[-1]
    deck.keyboard.press("PageUp")
    assert in_sight(deck) == slide and value.get_attribute("aria-valuenow") == chosen


def test_stopping_gives_back_the_notebook_and_resuming_the_slide(chapter, deck):
    turn_to(chapter, has_slider)
    slide = in_sight(deck)
    deck.get_by_title("Stop Deck").click()
    deck.wait_for_function(
        "cell => { const top = cell.getBoundingClientRect().top; return 0 < top && top < 720 }",
        arg=deck.locator(".jp-Cell.jp-mod-active").element_handle(),
    )
    cell = deck.locator(".jp-CodeCell", has=deck.locator(".noUi-handle")).first
    drag_slider_and_see_the_picture_change(deck, cell)
    assert deck.locator(".jp-Notebook [inert]").count() == 0
    start(deck, "Resume Deck")
    assert in_sight(deck) == slide


def test_subslides_and_fragments_are_shown_forwards_and_back(new_tab):
    cells = [
        text("skip", "skipped"),
        text("slide", "## Heading\n\nfirst"),
        text("fragment", "second"),
        text("notes", "note"),
        code("", "print('joined')", tags=["hide-input-on-slide"]),
        text("fragment", "third"),
        text("subslide", "below"),
        text("fragment", "more"),
        text("subslide", "## Own heading"),
        text("slide", "last"),
    ]
    steps = [
        "Heading first",
        "Heading first second joined",
        "Heading first second joined third",
        "Heading below",
        "Heading below more",
        "Own heading",
        "last",
    ]
    page = new_tab.page
    new_tab.open(write_notebook(new_tab, "steps.ipynb", *cells))
    new_tab.choose("Run", "Run All Cells")
    page.locator(".jp-OutputArea", has_text="joined").wait_for()
    start(page)

    def read_then_press(key):
        words = " ".join(page.locator(SHOWN).all_inner_texts()).split()
        page.keyboard.press(key)
        return " ".join(words)

    assert [read_then_press("PageDown") for _ in steps] == steps
    assert [read_then_press("PageUp") for _ in steps] == steps[::-1]


def test_a_pasted_picture_and_one_beside_the_notebook_fit(new_tab):
    page, photo = new_tab.page, new_tab.folder / "notebooks" / "my photo.png"
    Image.new("RGB", (2400, 3000), "teal").save(photo)
    page.goto(photo.as_uri())
    page.keyboard.press("ControlOrMeta+c")

    picture = "![A photo](my%20photo.png)"
    cells = [
        text("slide", "## Pasted"),
        text("slide", f"## Beside\n\nText above.\n\n{picture}\n\nText below."),
        text("slide", f"## In a sentence\n\nSome **bold** text\n{picture}"),
        text("slide", f"## Two\n\n{picture}\n{picture}"),
    ]
    new_tab.open(write_notebook(new_tab, "pictures.ipynb", *cells))
    page.get_by_role("heading", name="Pasted").click()
    page.locator(".jp-Cell:focus").wait_for()
    page.keyboard.press("Enter")
    page.locator(".cm-content:focus").wait_for()
    for key in ("ControlOrMeta+End", "Enter", "Enter", "ControlOrMeta+v"):
        page.keyboard.press(key)
    page.wait_for_function(f"{PANEL}.content.widgets[0].model.attachments.length == 1")
    start(page)
    for least_height in (600, 500, 300, 300):
        image = page.locator(".deck .jp-RenderedMarkdown img:visible").last
        page.wait_for_function("image => image.naturalHeight == 3000", arg=image.element_handle())
        assert image.bounding_box()["height"] >= least_height
        assert_fits(page)
        page.keyboard.press("PageDown")


def test_a_link_to_another_notebook_stops_the_deck(new_tab):
    write_notebook(new_tab, "there.ipynb", text("slide", "## Arrived"))
    new_tab.open(write_notebook(new_tab, "here.ipynb", text("slide", "[Go on](there.ipynb)")))
    start(new_tab.page)
    new_tab.page.get_by_role("link", name="Go on").click()
    new_tab.page.get_by_role("heading", name="Arrived").wait_for()
    new_tab.page.locator("#jp-MainMenu").wait_for()
    new_tab.page.wait_for_function(f"{PANEL}.context.path.endsWith('there.ipynb')")
    new_tab.wait_until_idle()  # a notebook that is still opening takes the focus from the palette
    start(new_tab.page)
    assert new_tab.page.locator(SHOWN).inner_text().strip() == "Arrived"


def test_the_server_is_private_and_opens_at_chapter_0(new_tab):
    server, page = new_tab.server, new_tab.page
    assert urlsplit(server["url"]).hostname in ("localhost", "127.0.0.1") and server["token"]
    assert page.request.get(f"{new_tab.home}/api/contents").status == 403
    page.goto(f"{new_tab.home}/?token={server['token']}")
    page.wait_for_selector(".jp-mod-current.lm-TabBar-tab:has-text('00_start_here')")
