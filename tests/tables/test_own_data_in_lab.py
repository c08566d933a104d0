"""After a mistake in chapter 14's settings, Run All shows the error and no old results."""

from lab import PANEL, lab  # noqa: F401

MISTAKES = [
    ("penguins.csv", "pengiuns.csv", "does not exist"),
    ('"species"', '"speceis"', "Did you mean 'species'"),
    ('"species"', '"species', "unterminated string"),
]


def test_a_mistake_is_in_view_and_leaves_no_results(lab):  # noqa: F811
    from playwright.sync_api import expect

    lab.open("notebooks/14_your_own_data.ipynb")
    sources = [cell["source"] for cell in lab.cells()]
    index = next(i for i, source in enumerate(sources) if source.startswith("path ="))

    def run_with(settings):
        edit = f"([i, text]) => {PANEL}.model.cells.get(i).sharedModel.setSource(text)"
        lab.page.evaluate(edit, [index, settings])
        lab.run_all()
        return str([cell.get("outputs") for cell in lab.cells()])

    def assert_stops_at(right, wrong, message):
        outputs = run_with(sources[index].replace(right, wrong))
        error = lab.page.locator(".jp-OutputArea-output", has_text=message).last
        expect(error.get_by_text(message).last).to_be_in_viewport()
        assert not any(result in outputs for result in ["image/png", "Adelie", "Highest mean"])

    assert_stops_at(*MISTAKES[0])  # In a fresh kernel.
    for mistake in MISTAKES:
        assert "Rows predicted" in run_with(sources[index].replace("5000", "60"))
        assert_stops_at(*mistake)
