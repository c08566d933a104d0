"""The language of what the helpers show to a learner."""

from importlib.resources import files

import polib

LANGUAGES = ("en", "zh")
_translations: dict[str, str] = {}


def set_language(language: str) -> None:
    """Show plots' labels, sliders' notes and checks' feedback in English ("en") or Chinese ("zh").

    Column names and most errors stay in English.

    >>> set_language("en")
    """
    if language not in LANGUAGES:
        raise ValueError(f"language must be 'en' or 'zh', not {language!r}.")
    _translations.clear()
    if language != "en":
        catalogue = files("slm_helpers") / "locale" / f"{language}.po"
        for entry in polib.pofile(catalogue.read_text(encoding="utf-8")).translated_entries():
            _translations[entry.msgid] = entry.msgstr


def _(message: str) -> str:
    """`message` in the reader's language, or as it is if nobody has translated it yet."""
    return _translations.get(message, message)
