"""Where each file of the repository stands on the site, in each edition.

The English edition is at the top. Another mirrors it, page for page, in a folder such as zh/.
"""

import hashlib
import os
import posixpath
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from tools import course
from tools.course import translation
from tools.hygiene import anchor

# For each language: its tag in HTML, and its own name.
TAGS = {"en": "en-GB", "zh": "zh-CN"}
NAMES = {"en": "English", "zh": "中文"}


def languages(root: Path) -> list[str]:
    """The languages in which the course at `root` has a front page."""
    return [name for name in TAGS if translation(root, root / "README.md", name).exists()]


@dataclass
class Edition:
    """The course at `root`, as it is built into `out` in one language.

    `published` lists the languages of the whole site. As pages are written, `linked` collects
    the other files that they show or link to, and `missing` what was not found.
    """

    root: Path
    out: Path
    language: str = "en"
    published: tuple[str, ...] = ("en",)
    linked: set[Path] = field(default_factory=set)
    missing: set[str] = field(default_factory=set)

    @cached_property
    def exercises(self) -> list[Path]:
        """One for each solutions notebook. The folder itself may hold a learner's work."""
        folder = self.root / "notebooks" / "exercises"
        return [folder / path.name for path in course.solutions(self.root)]

    @cached_property
    def docs(self) -> list[Path]:
        docs = sorted(self.root.glob("docs/*.md"))
        docs.sort(key=lambda doc: doc.stem == "contributing")  # last, as few readers need it
        return [*docs, *sorted(self.root.glob("data/**/*.md"))]

    @cached_property
    def originals(self) -> list[Path]:
        """The English files that become pages."""
        notebooks = course.chapters(self.root) + self.exercises + course.solutions(self.root)
        code = sorted(self.root.glob("slm_helpers/**/*.py"))
        return [self.root / "README.md", *notebooks, *self.docs, *code]

    def source(self, original: Path) -> Path:
        """The file that this edition shows for an English one."""
        translated = translation(self.root, original, self.language)
        needed = translated
        if original in self.exercises:  # which are made from their solutions
            needed = translated.parents[1] / "solutions" / original.name
        return translated if needed.exists() else original

    def name(self, original: Path) -> str:
        """The name of a file's page, which is the same in every edition."""
        name = original.relative_to(self.root).as_posix()
        if name == "README.md":
            return "index.html"
        return name.removesuffix(".md").removesuffix(".ipynb") + ".html"

    @cached_property
    def pages(self) -> dict[Path, tuple[Path, str]]:
        """For each file that becomes a page, in any language: its original, and its language."""
        return {
            translation(self.root, original, language): (original, language)
            for original in self.originals
            for language in TAGS
        }


@dataclass
class Place:
    """One page of an edition. It knows the way from there to all else."""

    edition: Edition
    name: str

    def path(self, name: str | None = None, language: str | None = None) -> str:
        """The path from the site's top to this page, or to another name or language."""
        language = language or self.edition.language
        return ("" if language == "en" else f"{language}/") + (name or self.name)

    def to_file(self, path: str) -> str:
        """The address of a file that the editions share."""
        return quote(posixpath.relpath(path, posixpath.dirname(self.path()) or "."))

    def to_page(self, name: str, language: str | None = None) -> str:
        return self.to_file(self.path(name, language))

    def switches(self) -> list[dict[str, str]]:
        """This same page in each other language."""
        return [
            {"tag": TAGS[other], "name": NAMES[other], "address": self.to_page(self.name, other)}
            for other in self.edition.published
            if other != self.edition.language
        ]

    def write(self, text: str) -> None:
        self.publish(self.path(), text.encode())

    def publish(self, path: str, content: bytes) -> str:
        """Put a file on the site, and return its address."""
        file = self.edition.out / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        return self.to_file(path)

    def publish_picture(self, content: bytes, suffix: str) -> str:
        """Pictures are named after their content, so that pages and decks share one copy."""
        return self.publish(f"_images/{hashlib.sha256(content).hexdigest()[:16]}{suffix}", content)

    def link(self, written: str, source: Path) -> str | None:
        """Rewrite a link written in `source`, so that it works from this page.

        A file that is no page is copied to the site. What has no place there gives None.
        """
        edition = self.edition
        parts = urlsplit(written)
        if parts.scheme or parts.netloc:
            return written
        target = Path(os.path.normpath(source.parent / unquote(parts.path or source.name)))
        if target.is_dir():
            fronts = [target / "README.md", target / "__init__.py"]
            target = next((front for front in fronts if front in edition.pages), target)

        if target in edition.pages:
            original, language = edition.pages[target]
            # A reader stays in their edition, unless the link asks for the other's own words.
            has_translation = edition.source(original) != original
            to_own_original = original == edition.pages.get(source, (None,))[0]
            if language == "en" and not (has_translation and (parts.fragment or to_own_original)):
                language = edition.language
            if language not in edition.published:
                return None
            fragment = parts.fragment and "#" + anchor(parts.fragment)
            return self.to_page(edition.name(original), language) + fragment

        if not target.is_relative_to(edition.root) or not target.exists():
            return written  # broken, and left for the tests to report
        path = target.relative_to(edition.root).as_posix()
        if target.is_dir() or path.startswith("."):  # hosts do not serve hidden files
            return None
        edition.linked.add(target)
        return self.publish(path, target.read_bytes())
