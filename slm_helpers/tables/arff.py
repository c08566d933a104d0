"""The rows of one of Weka's ARFF files. SciPy's reader refuses strings and non-ASCII values."""

import re

from .rows import Rows, check_size, join

ARFF_START = re.compile(r"(?:\s|%.*)*+@relation\s", re.I)
# A quoted value, a bare one, a brace or a comment.
TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s,{}%]+|[{}]|%.*""")
ESCAPES = {"n": "\n", "r": "\n", "t": "\t"}


def read_arff(text: str) -> tuple[Rows, list[str]]:
    """The rows under their names, and the columns that are not numeric."""
    names, texts, zeros, rows = [], [], [], {}
    for number, line in enumerate(text.split("\n"), start=1):
        match [token for token in TOKEN.findall(line) if token[0] != "%"]:
            case [keyword, name, kind, *values] if keyword.lower() == "@attribute":
                names.append(" ".join(_unquote(name).split()))
                zeros.append(values[0] if kind == "{" and values else "0")
                if kind.lower() not in ("numeric", "real", "integer"):
                    texts.append(names[-1])
            case [keyword] if keyword.lower() == "@data":
                rows[number] = names
            case ["{", *pairs, "}"] if "{" not in pairs:  # A sparse row leaves out its zeros.
                given = dict(zip(pairs[::2], pairs[1::2], strict=False))
                rows[number] = [_unquote(given.get(str(j), zero)) for j, zero in enumerate(zeros)]
            case [first, *others] if first.lower() == "@end" or "{" in others:
                raise ValueError(f"Line {number} has a weight or nested attributes. Remove them.")
            case [_, *_] as values if rows:
                rows[number] = list(map(_unquote, values))
        check_size(len(rows) * len(names))
    if not rows:
        raise ValueError("This ARFF file has no @data line. Add one above its rows.")
    return {line: join(row) for line, row in rows.items()}, texts


def _unquote(token: str) -> str:
    if token[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return "" if token == "?" else token
