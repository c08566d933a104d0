"""Translate Markdown, a paragraph or a table's row at a time."""

import re
from collections.abc import Callable

from tools.translate.catalogue import PROSE, Catalogue

PASSAGE = re.compile(
    r"""
    ^```.*?^```                           # a block of code,
    | ^<!--.*?-->$                        # a comment,
    | ^\|[^\n]*                           # a table's row,
    | [^\n]+(?:\n(?!```|<!--|\|)[^\n]+)*  # or lines up to a blank one
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
CODE = r"```.*?```|`[^`\n]+`"
MATHS = r"\$\$.+?\$\$|\$[^$\n]+\$"
WORDS_IN_MATHS = r"\\text\{[^{}]*\}"
LINK = r"""(?:(?<=\]\()|(?<=src=")|(?<=href="))[^)\s"]+"""
WORD = re.compile(r"[A-Za-z]{2}")


def has_words(passage: str) -> bool:
    """Is there anything here for a translator?"""
    if passage.startswith("```"):
        return "# " in passage
    if WORD.search("".join(re.findall(WORDS_IN_MATHS, passage)).replace(r"\text", "")):
        return True
    plain = re.sub(f"{CODE}|{MATHS}|{LINK}|<[^<>]+>", "", passage, flags=re.DOTALL)
    return WORD.search(plain) is not None


def translate_markdown(text: str, catalogue: Catalogue, relink: Callable[[str], str]) -> str:
    def translate(passage: re.Match[str]) -> str:
        return catalogue.translate(PROSE, passage[0]) if has_words(passage[0]) else passage[0]

    def settle(found: re.Match[str]) -> str:
        if found["link"] and ":" not in found["link"]:
            return relink(found["link"])
        # GitHub draws a formula only after a space or Western punctuation.
        follows_chinese = not found.string[found.start() - 1 : found.start()].isascii()
        return f" {found[0]}" if found["maths"] and follows_chinese else found[0]

    parts = re.compile(f"{CODE}|(?P<maths>{MATHS})|(?P<link>{LINK})", re.DOTALL)
    return parts.sub(settle, PASSAGE.sub(translate, text))
