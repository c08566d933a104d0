"""Translate a cell's comments and strings, and leave every other character as it is."""

import ast
import io
import json
import re
import tokenize
from collections.abc import Callable, Iterator
from functools import cache

from matplotlib.colors import is_color_like

from slm_helpers import datasets
from tools.translate.catalogue import COMMENT, LABEL, STRING, Catalogue
from tools.translate.prose import MATHS, WORD

LABEL_ARGUMENTS = {"label", "title", "xlabel", "ylabel"}
FOR_TOOLS = re.compile(r"### (BEGIN|END) SOLUTION|# (noqa|fmt:|type:)")
FIELD = r"\{(?:[^{}]|\{[^{}]*\})+\}"
CLAUSE = re.compile(rf"(?:\{{\{{|\}}\}}|{FIELD}|[^，。；：？])+[，。；：？]*|.", re.DOTALL)
BYTES_IN_A_LINE = 110  # of a string that the English also spreads over several lines

Literal = ast.Constant | ast.JoinedStr
Edit = tuple[tuple[int, int], tuple[int, int], str]  # from (line, byte), to (line, byte), new text


@cache
def table_words() -> set[str]:
    """The bundled tables' names, columns and categories, which stay in English."""
    words = set(datasets.NAMES)
    for table in map(datasets.load, datasets.NAMES):
        words.update(table.columns)
        words.update(map(str, table.select_dtypes(exclude="number").to_numpy().ravel()))
    return words


def translate_code(source: str, catalogue: Catalogue, relink: Callable[[str], str]) -> str:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # one of IPython's commands
        return source
    lines = source.encode().splitlines(keepends=True)
    edits = [*_comment_edits(source, catalogue), *_string_edits(tree, lines, catalogue, relink)]
    for (first, start), (last, end), text in sorted(edits, reverse=True):
        lines[first - 1 : last] = [lines[first - 1][:start] + text.encode() + lines[last - 1][end:]]
    return b"".join(lines).decode()


def _comment_edits(source: str, catalogue: Catalogue) -> Iterator[Edit]:
    """Comments that fill neighbouring lines are one passage."""
    blocks: list[list[tokenize.TokenInfo]] = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type != tokenize.COMMENT or FOR_TOOLS.match(token.string):
            continue
        line, column = token.start
        is_alone = token.line.lstrip().startswith("#")
        if is_alone and blocks and blocks[-1][-1].start == (line - 1, column):
            blocks[-1].append(token)
        else:
            blocks.append([token])
    for block in blocks:
        english = "\n".join(token.string.removeprefix("#").strip() for token in block)
        if WORD.search(english) and (text := catalogue.translate(COMMENT, english)) != english:
            first, last = block[0], block[-1]
            start = len(first.line[: first.start[1]].encode())
            end = len(last.line[: last.end[1]].encode())
            text = "# " + text.replace("\n", "\n" + " " * first.start[1] + "# ")
            yield (first.start[0], start), (last.end[0], end), text


def _string_edits(
    tree: ast.AST, lines: list[bytes], catalogue: Catalogue, relink: Callable[[str], str]
) -> Iterator[Edit]:
    for node, parent in _literals(tree):
        english = _text_of(node)
        if english.startswith("../") and not english.endswith(".ipynb"):
            text = relink(english)
        elif kind := _kind(english, parent):
            text = catalogue.translate(kind, english)
        else:
            continue
        if text != english:
            assert node.end_lineno and node.end_col_offset
            is_block = lines[node.lineno - 1][node.col_offset :].startswith(b'"""')
            written = f'"""{text}"""' if is_block else _write(text, node)
            yield (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset), written


def _literals(parent: ast.AST) -> Iterator[tuple[Literal, ast.AST]]:
    for node in ast.iter_child_nodes(parent):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if isinstance(node, Literal) and (is_text or isinstance(node, ast.JoinedStr)):
            yield node, parent
        else:
            yield from _literals(node)


def _text_of(node: ast.expr) -> str:
    """A string's text, or an f-string's template, spelled alike by every version of Python."""
    if isinstance(node, ast.Constant):
        return str(node.value)
    if isinstance(node, ast.FormattedValue):
        conversion = f"!{chr(node.conversion)}" if node.conversion > 0 else ""
        form = f":{_text_of(node.format_spec)}" if node.format_spec else ""
        return f"{{{ast.unparse(node.value)}{conversion}{form}}}"
    assert isinstance(node, ast.JoinedStr)
    return "".join(
        re.sub(r"[{}]", r"\g<0>\g<0>", _text_of(part))
        if isinstance(part, ast.Constant)
        else _text_of(part)
        for part in node.values
    )


def _kind(text: str, parent: ast.AST) -> str | None:
    """The context under which a string is translated, or None if it is surely data."""
    if not WORD.search(re.sub(f"{MATHS}|{FIELD}", "", text)):
        return None
    if isinstance(parent, ast.keyword) and parent.arg in LABEL_ARGUMENTS:
        return LABEL
    is_sentence = text.endswith((".", "?", "!")) or text.count(" ") > 1
    is_option = isinstance(parent, ast.keyword) and not is_sentence  # as in loc="upper left"
    is_name = is_color_like(text) or re.fullmatch(r"\w*_\w*", text) or text in table_words()
    return None if is_option or is_name else STRING


def _write(text: str, node: Literal) -> str:
    """`text` as a literal like `node`, on several lines if that was."""
    pieces = [""]
    for clause in CLAUSE.findall(text):
        is_full = len((pieces[-1] + clause).encode()) > BYTES_IN_A_LINE
        if pieces[-1] and is_full and node.end_lineno != node.lineno:
            pieces.append("")
        pieces[-1] += clause
    quoted = [json.dumps(piece, ensure_ascii=False) for piece in pieces]
    if isinstance(node, ast.JoinedStr):
        quoted = [f"f{piece}" if re.search("[{}]", piece) else piece for piece in quoted]
    return ("\n" + " " * node.col_offset).join(quoted)
