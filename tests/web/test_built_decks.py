"""A built deck, as docs/teaching.md has a lecturer use it: from its folder, by keys and clicks."""

import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from tools import browser
from tools.decks.deck import write_deck
from tools.web import assets
from tools.web.layout import Edition

pytestmark = pytest.mark.xdist_group("site")

IDEA, SLIDER, PASTED, BESIDE, SLIDES = 2, 4, 5, 6, 7


@pytest.fixture(params=["folder", "server"])
def home(request, small_site):
    if request.param == "folder":
        yield small_site.as_uri()
    else:
        with browser.serve(small_site) as address:
            yield address


def wait_for_slide(page, number):
    page.locator(".slide-number-a").get_by_text(str(number), exact=True).wait_for()


def open_deck(page, home, slide):
    """Follow the chapter's link to its deck, and page down to a slide."""
    page.goto(f"{home}/notebooks/01_one.html")
    page.locator("main").get_by_role("link", name="Slides").click()
    page.wait_for_selector(".reveal.ready")
    while int(page.inner_text(".slide-number-a")) < slide:
        page.keyboard.press("PageDown")


def speaker_view(page):
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    view = opened.value
    for name in ("#current-slide", "#upcoming-slide"):
        view.frame_locator(f"{name} iframe").locator(".reveal.ready").wait_for()
    return view


def test_s_shows_the_notes_as_written_and_their_links_open_a_new_tab(page, home):
    open_deck(page, home, IDEA)
    view = speaker_view(page)
    notes = view.locator(".speaker-controls-notes .value")
    notes.locator("svg").wait_for()
    assert " ".join(notes.inner_text().split()) == "Work out aside, with the terms."
    assert notes.locator("svg").count() == 1
    wait_for_slide(view.frame_locator("#current-slide iframe"), IDEA)

    with view.expect_popup() as tab:
        notes.get_by_role("link").click()
    tab.value.get_by_role("heading", name="Gain ratio").wait_for()
    assert notes.is_visible()
    assert page.inner_text(".slide-number-a") == str(IDEA)


def test_the_speaker_view_moves_the_audiences_slider_and_slide(page, home):
    open_deck(page, home, SLIDER)
    view = speaker_view(page)
    slider = view.frame_locator("#current-slide iframe").get_by_role("slider")
    slider.press("End")
    page.get_by_text("early 200").first.wait_for()
    slider.press("PageDown")
    wait_for_slide(page, SLIDER + 1)


@pytest.mark.parametrize("key", ["PageDown", "ArrowRight", "Space"])
def test_after_a_slider_is_dragged_a_key_turns_the_slide(page, small_site, key):
    open_deck(page, small_site.as_uri(), SLIDER)
    page.get_by_role("slider").click(position={"x": 2, "y": 10})
    page.keyboard.press(key)
    assert page.inner_text(".slide-number-a") == str(SLIDER + 1)
    assert page.text_content(".knobs output") == "0"


def test_one_tab_reaches_the_slider_and_page_down_leaves_it(page, small_site):
    open_deck(page, small_site.as_uri(), SLIDER)
    for key in ["Tab", "ArrowRight", "PageDown"]:
        page.keyboard.press(key)
    assert page.inner_text(".slide-number-a") == str(SLIDER + 1)
    assert page.text_content(".knobs output") == "150"


@pytest.mark.parametrize("slide", [PASTED, BESIDE])
def test_a_large_picture_fits_its_slide(page, small_site, slide):
    open_deck(page, small_site.as_uri(), slide)
    picture = page.locator(".present img")
    assert picture.evaluate("image => image.naturalWidth") > 0
    box = picture.bounding_box()
    assert box["height"] > 400 and box["y"] + box["height"] <= 720
    assert 0 <= box["x"] < box["x"] + box["width"] <= 1280


def printed_pages(page):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True)))


@pytest.mark.parametrize(("link", "notes"), [("Handout", 0), ("Handout with notes", 1)])
def test_a_handout_has_one_whole_page_to_a_slide(page, small_site, link, notes):
    open_deck(page, small_site.as_uri(), 1)
    with page.expect_popup() as opened:
        page.get_by_role("link", name=link, exact=True).click()
    handout = opened.value
    handout.locator(".pdf-page").nth(SLIDES - 1).wait_for()
    handout.emulate_media(media="print")
    for sheet in handout.locator(".pdf-page").all():
        paper, slide = sheet.bounding_box(), sheet.locator(".slide-body").bounding_box()
        assert slide == pytest.approx(paper, abs=2)
    assert handout.get_by_text("with it").is_visible()
    assert handout.locator(".speaker-notes-pdf svg:visible").count() == notes
    assert printed_pages(handout) == SLIDES + notes


def test_printing_the_deck_itself_gives_a_page_to_a_slide(page, small_site):
    open_deck(page, small_site.as_uri(), IDEA)
    assert printed_pages(page) == SLIDES
    page.emulate_media(media="print")
    assert page.locator(".slide-body:visible").count() == SLIDES
    assert page.get_by_text("with it").first.is_visible()


def test_the_language_switch_keeps_the_slide(page, small_site):
    open_deck(page, small_site.as_uri(), SLIDER)
    page.get_by_role("link", name="中文").click()
    page.wait_for_selector("html[lang=zh-CN] .reveal.ready")
    assert page.inner_text(".slide-number-a") == str(SLIDER)


def test_each_kind_of_fault_is_found(page, need, tmp_path):
    need(shutil.which("npm"), assets.NO_NPM)
    assets.copy_to(tmp_path / "_static")
    with browser.serve(tmp_path) as home, browser.serve(tmp_path) as elsewhere:
        slides = [
            "# Sound\n$\\log x$ costs 5 `$x$`\n\n<details><summary>$y$</summary>$z$</details>",
            "- line\n" * 30,
            "$$" + "x + " * 60 + "x$$",
            r"$\misspelt$",
            "$x_1 unclosed",
            "![](gone.png)",
            f'<link rel="stylesheet" href="{elsewhere}/_static/deck.css">',
        ]
        metadata = {"slideshow": {"slide_type": "slide"}}
        cells = [new_markdown_cell(text, metadata=metadata) for text in slides]
        notebook, path = new_notebook(cells=cells), tmp_path / "a.ipynb"
        nbformat.write(notebook, path)
        deck = write_deck(notebook, path, Edition(tmp_path, tmp_path)).path()
        faults = "\n".join(browser.page_faults(page, f"{home}/{deck}"))
    assert "slide 1 " not in faults
    assert "Sound" not in faults  # reveal.js copies the first slide's TeX, for screen readers
    for fault in [
        "slide 2 (): overflows",
        "slide 3 (): overflows",
        "slide 4 (): unrendered maths",
        "slide 5 (): unrendered maths",
        "slide 6 (): broken image",
        f"missing: {home}/slides/gone.png",
        f"outside request: {elsewhere}",
    ]:
        assert fault in faults
