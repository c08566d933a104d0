"""The site as a reader uses it. Pages are opened from their folder, unless a test says not."""

import io
import re
import zipfile

import nbformat
import pytest
from PIL import Image
from small_course import SENTENCE

from tools import browser, course
from tools.web.layout import Edition

pytestmark = pytest.mark.xdist_group("site")

CHAPTER = "notebooks/01_one.html"


@pytest.fixture(scope="module")
def address(site):
    with browser.serve(site.parent) as host:
        yield f"{host}/{site.name}"


def page_names():
    edition = Edition(course.ROOT, course.ROOT)
    names = [edition.name(path) for path in edition.originals if path.suffix != ".py"]
    decks = [f"slides/{path.stem}.html" for path in course.chapters()]
    return [*names, *decks, "reference.html", "decks.html"]


@pytest.mark.parametrize("name", page_names())
def test_the_courses_page_or_deck_has_no_faults(chromium, site, address, name):
    for folder in ["", "zh/"] if (site / "zh").exists() else [""]:
        with browser.new_page(chromium) as page:
            assert browser.page_faults(page, f"{address}/{folder}{name}") == [], folder
            if not name.startswith("slides/"):
                page.set_viewport_size({"width": 390, "height": 800})
                assert page.evaluate("document.documentElement.scrollWidth") <= 390, folder


@pytest.mark.parametrize("chapter", course.chapters(), ids=lambda path: path.stem)
def test_every_control_of_the_course_changes_what_is_shown(page, site, chapter):
    page.goto((site / "notebooks" / f"{chapter.stem}.html").as_uri())
    for form in page.locator(".knobs").all():
        picture = form.locator("xpath=following-sibling::img[1]")
        printed = form.locator("xpath=following-sibling::pre[1]")
        for control in form.locator("input, select").all():
            first = control.input_value()
            seen = set()
            ticks = control.get_attribute("type") == "checkbox"
            for key in ["Space", "Space"] if ticks else ["Home", "ArrowRight", "End"]:
                control.press(key)
                picture.evaluate("image => image.decode()")
                seen.add((picture.get_attribute("src"), printed.text_content()))
            assert len(seen) > 1, form.inner_text()
            if control.get_attribute("type") == "range":
                control.fill(first)


def search(page, folder, words):
    """Type in the front page's box, and return the names of the pages found."""
    page.goto((folder / "index.html").as_uri())
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")
    page.wait_for_selector("#tally:not(:empty)")
    links = page.locator("#results a").all()
    return [link.get_attribute("href").partition("#")[0] for link in links]


@pytest.mark.parametrize(
    ("words", "chapter"),
    [("kd-tree", 4), ("KD trees", 4), ("kdtree", 4), ("entropy", 5), ("pruned", 7), ("Gini", 9)]
    + [("增益", 5), ("基尼", 9)],
)
def test_the_courses_search_puts_the_chapter_first_and_shows_no_tex(page, site, words, chapter):
    assert search(page, site, words)[0].startswith(f"notebooks/{chapter:02}_")
    assert not re.search(r"\\[a-z(\[]|\$", page.inner_text("#results"))
    assert page.locator("#results li").first.locator("mark").count() > 0


@pytest.mark.parametrize(("words", "chapter"), [("距离", 1), ("剪枝", 7), ("信息增益", 5)])
def test_the_courses_chinese_search_puts_the_chapter_first(page, site, words, chapter):
    if not (site / "zh").exists():
        pytest.skip("The Chinese edition's site is built under .ci/run.")
    assert search(page, site / "zh", words)[0].startswith(f"notebooks/{chapter:02}_")


def test_search_takes_any_words(page, small_site):
    for words in ["增益", "剪枝信息", "剪枝 ＫＤ"]:
        assert search(page, small_site / "zh", words) == [CHAPTER]
    assert "Take c, then α times … of a kd-tree." in page.inner_text("#results")
    assert search(page, small_site, "minkowski") == ["reference.html"]
    assert search(page, small_site, "nearest neighbors") == ["reference.html"]
    for words in ["(*", "<img src=x> zzz"]:
        assert search(page, small_site, words) == []


@pytest.mark.parametrize("name", [CHAPTER, "slides/01_one.html#/4"])
def test_a_slider_shows_the_frame_of_its_setting_and_fetches_none_before(page, small_site, name):
    fetched = set()
    page.on("request", lambda request: request.url.endswith(".webp") and fetched.add(request.url))
    page.goto(f"{small_site.as_uri()}/{name}")
    printed, picture = page.locator(".knobs + pre"), page.locator(".figure")
    picture.wait_for()
    assert printed.inner_text() == "early 100 a<b False" and len(fetched) == 1

    def colour():
        picture.evaluate("image => image.decode()")
        shot = Image.open(io.BytesIO(picture.screenshot())).convert("RGB")
        return shot.getpixel((shot.width * 11 // 20, shot.height * 2 // 5))

    assert colour() == (100, 0, 0)
    page.get_by_role("slider").press("End")
    assert (printed.inner_text(), colour()) == ("early 200 a<b False", (200, 0, 0))
    page.get_by_role("combobox").select_option(label="c")
    page.get_by_role("slider").press("Home")
    page.get_by_role("slider").press("ArrowRight")
    assert (printed.inner_text(), colour()) == ("early 50 c False", (50, 255, 0))
    page.get_by_role("checkbox").check()
    assert (printed.inner_text(), colour()) == ("early 50 c True", (50, 255, 255))
    assert page.inner_text(".knobs output") == "50"


@pytest.mark.parametrize(("edition", "reason"), [("", "Because."), ("zh/", "因为。")])
def test_a_click_on_a_quiz_explains_that_option(page, small_site, edition, reason):
    page.goto((small_site / edition / "notebooks/exercises/01_one.html").as_uri())
    assert reason not in page.inner_text("article")
    page.get_by_text("(a)").click()
    assert page.inner_text(".wrong .reason").endswith("<i>It costs $5 or $x.")
    assert reason not in page.inner_text("article")
    page.get_by_text("(b)").click()
    assert page.inner_text(".right .reason").endswith(reason)


def test_the_notebook_and_the_course_can_be_downloaded(page, small_site):
    page.goto((small_site / CHAPTER).as_uri())
    with page.expect_download() as notebook:
        page.get_by_text("Download the notebook").click()
    assert notebook.value.suggested_filename == "01_one.ipynb"
    assert nbformat.read(notebook.value.path(), 4).cells[0].source.startswith("# One")
    with page.expect_download() as archive:
        page.get_by_text("Download the whole course").click()
    with zipfile.ZipFile(archive.value.path()) as files:
        assert "slm-course/README.md" in files.namelist()


def test_a_link_to_a_helpers_file_shows_its_code(page, small_site):
    page.goto((small_site / CHAPTER).as_uri())
    page.get_by_role("link", name="code", exact=True).click()
    page.get_by_text("def vote(): ...").wait_for()


def test_the_language_switch_keeps_the_page_and_brings_its_own_font(page, small_site):
    page.goto((small_site / CHAPTER).as_uri())
    with page.expect_request_finished(lambda request: request.url.endswith("SLMSans-Bold.otf")):
        page.get_by_role("link", name="中文").click()
    assert page.inner_text("h1") == "信息增益与剪枝"
    page.get_by_role("link", name="English").click()
    page.wait_for_url((small_site / CHAPTER).as_uri())


@pytest.mark.parametrize("edition", ["", "zh/"])
def test_chinese_in_a_formula_has_the_sites_own_font_and_room(page, small_site, edition):
    page.goto((small_site / edition / CHAPTER).as_uri())
    first, second = (page.locator("svg text", has_text=letter) for letter in "比特")
    assert "SLM Sans" in first.get_attribute("font-family")
    page.evaluate("document.fonts.ready")
    left, right = first.bounding_box(), second.bounding_box()
    assert left["x"] + left["width"] == pytest.approx(right["x"], abs=1)


@pytest.fixture
def telephone(chromium, small_site):
    size = {"width": 390, "height": 800}
    with chromium.new_context(viewport=size, has_touch=True) as context:
        page = context.new_page()
        page.goto((small_site / CHAPTER).as_uri())
        yield page


def test_on_a_telephone_sentences_wrap_and_columns_do_not(telephone):
    lines = """pre => [...pre.childNodes].filter(part => part.textContent.trim()).map(part => {
        const range = new Range();
        range.selectNodeContents(part);
        const boxes = [...range.getClientRects()].filter(box => box.width > 0);
        return [new Set(boxes.map(box => box.top)).size, Math.max(...boxes.map(box => box.right))];
    })"""
    sentence, row, _ = telephone.locator("pre.printed", has_text=SENTENCE).evaluate(lines)
    assert sentence[0] > 1 and sentence[1] <= 390
    assert row[0] == 1 and row[1] > 390


def test_on_a_telephone_pictures_fit_and_a_tap_enlarges_them(telephone):
    pictures = telephone.locator("article img").all()
    assert len(pictures) == 3  # a figure, a pasted picture, and one beside the notebook
    for picture in pictures:
        assert picture.evaluate("image => image.naturalWidth") > 0
        assert picture.bounding_box()["width"] < 390
        picture.tap()
        assert telephone.locator("dialog img").bounding_box()["width"] >= 2 * 390
        telephone.get_by_role("button", name="Close").tap()
        assert not telephone.is_visible("dialog")


def test_on_a_telephone_the_contents_close_after_a_choice(telephone):
    assert not telephone.is_visible("nav")
    telephone.get_by_role("button", name="Contents").tap()
    telephone.get_by_role("link", name="Pasted").tap()
    assert not telephone.is_visible("nav")
    assert 0 < telephone.get_by_role("heading", name="Pasted").bounding_box()["y"] < 200
