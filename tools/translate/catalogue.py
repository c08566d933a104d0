"""A gettext catalogue that learns its English passages from being asked about them."""

from pathlib import Path

import polib

HEADER = {"Language": "zh_CN", "Content-Type": "text/plain; charset=UTF-8"}
PROSE = "prose"
LABEL = "label"  # apart from other strings, since an axis may be named like a column
STRING = "string"
COMMENT = "comment"
MESSAGE = None  # the helpers' messages have no context


class Catalogue:
    """The translations in one .po file. `used` holds the entries that today's English needs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        entries = polib.pofile(path.read_text(encoding="utf-8")) if path.exists() else []
        self.stored = {(entry.msgctxt, entry.msgid): entry for entry in entries}
        self.used: dict[tuple[str | None, str], polib.POEntry] = {}

    def translate(self, kind: str | None, english: str) -> str:
        """The translation of exactly this English, or else the English itself."""
        new = polib.POEntry(msgctxt=kind, msgid=english)
        entry = self.used[kind, english] = self.stored.get((kind, english), new)
        entry.obsolete = False
        return entry.msgstr if entry.translated() else english

    def untranslated(self) -> list[polib.POEntry]:
        return [entry for entry in self.used.values() if not entry.translated()]

    def save(self) -> None:
        """Store the entries in reading order. Outdated translations go last, to start from."""
        file = polib.POFile(wrapwidth=0)
        file.metadata = HEADER
        file.extend(self.used.values())
        for key, entry in self.stored.items():
            if key not in self.used and entry.msgstr not in ("", entry.msgid):
                entry.obsolete = True
                file.append(entry)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(str(file), encoding="utf-8", newline="\n")
