"""Write each chapter's Binder link into the READMEs: python -m tools.links ADDRESS

ADDRESS is where the repository is published. A Binder link is put after each chapter's link between
a README's `chapters:start` and `chapters:end` comments. The site takes its links from there.
"""

import argparse
import re
from pathlib import Path
from urllib.parse import quote, urlsplit

from tools import course

CHAPTER_LIST = re.compile(r"<!-- chapters:start -->.*?<!-- chapters:end -->", re.DOTALL)
BINDER_LINK = re.compile(r" \(\[Binder\]\((?P<binder>[^)?]+)\?urlpath=[^)]+\)\)")
CHAPTER_LINK = re.compile(r"\[[^\]]+\]\((?P<path>notebooks/(zh/)?(?P<name>\w+\.ipynb))\)\**")


def binder_address(repository: str, ref: str = "HEAD") -> str:
    """Binder's address for a repository, given as it would be to `git clone`."""
    parts = urlsplit(re.sub(r"^git@([^:/]+):", r"https://\1/", repository.strip()))
    path = parts.path.strip("/").removesuffix(".git")
    if parts.username or parts.password:
        raise ValueError("the address holds a user name or password: give the public address")
    if parts.scheme != "https" or not parts.hostname or not path:
        raise ValueError("give the repository's whole address, as in https://HOST/OWNER/NAME")
    host = parts.hostname.removeprefix("www.")
    if host == "github.com":
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", path):
            raise ValueError("the address must end at OWNER/NAME; name a branch with --ref")
        where = f"gh/{path}"
    elif host == "gitlab.com":
        where = "gl/" + quote(path, safe="")
    else:
        where = "git/" + quote(f"https://{parts.netloc}{parts.path.rstrip('/')}", safe="")
    return f"https://mybinder.org/v2/{where}/{quote(ref, safe='')}"


def published_at(root: Path) -> str | None:
    """The Binder address that the English README's links use, if it has any."""
    link = BINDER_LINK.search(course.markdown(root / "README.md"))
    return link["binder"] if link else None


def _launch(binder: str, path: str) -> str:
    return f"{binder}?urlpath=lab/tree/{path}"


def binder_link(root: Path, notebook: Path) -> str | None:
    """The link that opens any notebook of the course, once the README has links."""
    binder = published_at(root)
    return binder and _launch(binder, notebook.relative_to(root).as_posix())


def with_links(readme: str, binder: str | None) -> str:
    """A README's text with Binder links to `binder` in place of any others, or with none."""

    def linked(link: re.Match[str]) -> str:
        return f"{link[0]} ([Binder]({_launch(binder, link['path'])}))" if binder else link[0]

    return CHAPTER_LIST.sub(
        lambda listing: CHAPTER_LINK.sub(linked, BINDER_LINK.sub("", listing[0])), readme
    )


def write_links(root: Path, binder: str) -> None:
    """Add or replace the Binder link of every chapter in each README, and change nothing else."""
    texts = {readme: course.markdown(readme) for readme in sorted(root.glob("README*.md"))}
    for readme, text in texts.items():
        listing = CHAPTER_LIST.search(text)
        if listing is None:
            raise ValueError(
                f"{readme.name} lacks <!-- chapters:start --> or <!-- chapters:end -->"
            )
        listed = {link["name"] for link in CHAPTER_LINK.finditer(listing[0])}
        if missing := [path.name for path in course.chapters(root) if path.name not in listed]:
            raise ValueError(f"the chapters in {readme.name} need a link to {', '.join(missing)}")
    for readme, text in texts.items():
        readme.write_text(with_links(text, binder), encoding="utf-8", newline="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("--ref", default="HEAD", help="a branch, tag or commit (default: HEAD)")
    arguments = parser.parse_args()
    try:
        write_links(course.ROOT, binder_address(arguments.address, arguments.ref))
    except ValueError as error:
        parser.error(str(error))
    print("Wrote the links into the READMEs. The next build of the site will show them too.")


if __name__ == "__main__":
    main()
