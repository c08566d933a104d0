"""What a translation must keep: its passage's formulas, numbers, links, code and fields."""

import re
from collections import Counter
from collections.abc import Iterator

import polib
from markdown_it import MarkdownIt

from tools.translate.catalogue import COMMENT, PROSE
from tools.translate.code import FIELD
from tools.translate.prose import CODE, LINK, MATHS, WORDS_IN_MATHS

NUMBER = r"\d+(?:[.,]\d+)*"
IN_PROSE = re.compile(f"{CODE}|{MATHS}|{LINK}|{NUMBER}", re.DOTALL)
IN_CODE = re.compile(rf"`[^`\n]+`|\$[^$\n]+\$|{FIELD}|{NUMBER}")
TRANSLATED_WITHIN = re.compile(rf"{WORDS_IN_MATHS}| *# [^\n]*")
MARKDOWN = MarkdownIt()


def facts(text: str, pattern: re.Pattern[str] = IN_PROSE) -> Counter[str]:
    """The parts of `text` that are the same in any language."""
    return Counter(TRANSLATED_WITHIN.sub("", found) for found in pattern.findall(text))


def markup(text: str) -> Counter[str]:
    """The HTML tags that Markdown makes. Bold that ends in Chinese punctuation can fail to."""
    plain = re.sub(f"{CODE}|{MATHS}", "x", text, flags=re.DOTALL)
    tags = re.findall(r"<(?:h\d|li|strong|a|img)\b", MARKDOWN.render(plain))
    return Counter(tags + re.findall(r"\|", plain))


def faults(entry: polib.POEntry) -> Iterator[str]:
    """How this entry's translation departs from its English."""
    if entry.msgctxt == PROSE:
        english, chinese = (facts(text) + markup(text) for text in (entry.msgid, entry.msgstr))
    else:
        pattern = re.compile(NUMBER) if entry.msgctxt == COMMENT else IN_CODE
        english, chinese = (facts(text, pattern) for text in (entry.msgid, entry.msgstr))
    if lost := english - chinese:
        yield f"lacks {' '.join(lost.elements())}"
    if added := chinese - english:
        yield f"adds {' '.join(added.elements())}"
