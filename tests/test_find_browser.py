"""The browser tests find Chrome where it is installed."""

import pytest

from tools.browser import find_browser


@pytest.mark.parametrize(
    ("variable", "program"),
    [
        ("HOME", "Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("PROGRAMFILES", "Google/Chrome/Application/chrome.exe"),
        ("LOCALAPPDATA", "Google/Chrome/Application/chrome.exe"),
    ],
)
def test_chrome_is_found_off_the_path(monkeypatch, tmp_path, variable, program):
    chrome = str(tmp_path / program)
    monkeypatch.setattr("shutil.which", lambda place: place if place == chrome else None)
    assert find_browser() is None
    monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))  # the home folder on Windows
    assert find_browser() == chrome
