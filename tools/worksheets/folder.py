"""The files of a set of worksheets. No file is ever overwritten or deleted."""

from pathlib import Path

from tools.worksheets import pages
from tools.worksheets.dealing import Sheet

ALL_SHEETS = "all-sheets.html"
ALL_KEYS = "keys/all-keys.html"
NUMBERED = ("sheets/sheet-[0-9][0-9][0-9].html", "keys/key-[0-9][0-9][0-9].html")


def files_of(sheets: list[Sheet], language: str) -> dict[str, bytes]:
    """Each file's path within the folder, and its content."""
    files = {}
    for is_key, prefix, whole in (
        (False, "sheets/sheet", ALL_SHEETS),
        (True, "keys/key", ALL_KEYS),
    ):
        bodies = []
        for student, sheet in enumerate(sheets, start=1):
            number = f"{student:03}"
            bodies.append(pages.body(sheet, number, is_key))
            name = f"{prefix}-{number}.html"
            files[name] = pages.document(bodies[-1], Path(name).stem, language)
        files[whole] = pages.document("".join(bodies), Path(whole).stem, language)
    return files


def write(out: Path, files: dict[str, bytes]) -> None:
    """Write the `files`, unless `out` holds sheets or keys that are not among them."""
    patterns = (*NUMBERED, ALL_SHEETS, ALL_KEYS)
    present = [path for pattern in patterns for path in sorted(out.glob(pattern))]
    for path in present:
        if path.read_bytes() != files.get(path.relative_to(out).as_posix()):
            raise FileExistsError(
                f"Nothing was written: {path} was made with other options, or has been edited. "
                "Give --out a new folder, or move the earlier sheets and keys away."
            )
    for name, content in files.items():
        path = out / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
