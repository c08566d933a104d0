"""Read a worksheet's HTML as a student or a marker sees it."""

import re

from bs4 import BeautifulSoup


def pages(html):
    return [Page(section) for section in BeautifulSoup(html, "html.parser").select("section")]


def rows_of(table):
    return [[cell.text for cell in row.select("td")] for row in table.select("tr")[1:]]


def numbers(text):
    return [float(number) for number in re.findall(r"(?<![\w.])\d+(?:\.\d+)?", text)]


def boxes_of(svg):
    """A drawn tree as (lines, branch, left, right), found by following its lines on the page."""
    at, parent_of = {}, {}
    for box in svg.select("g"):
        x, y = numbers(box["transform"])
        at[x] = box
        parent_of[x] = x + float(box.line["x2"]) if box.line else None

    def read(x):
        children = [child for child, parent in parent_of.items() if parent == x]
        left = next((read(child) for child in children if child < x), None)
        right = next((read(child) for child in children if child > x), None)
        branch = at[x].select_one(".branch")
        lines = [text.text for text in at[x].select("text:not(.branch)")]
        return lines, branch.text if branch else "", left, right

    return read(next(x for x, parent in parent_of.items() if parent is None))


class Page:
    def __init__(self, section):
        self.section = section
        self.kind = section["class"][1]
        self.code = section.select_one(".code").text.split()[-1]
        self.given = section.select_one(".given")
        self.setting = section.select_one(".setting").text
        self.questions = [p.text for p in section.select(".question")]
        self.answers = [span.text for span in section.select(".answer span")]

    @property
    def rows(self):
        return rows_of(self.given)

    @property
    def working(self):
        """The rows of each table in a key's working."""
        return [rows_of(table) for table in self.section.select(".part table")]

    @property
    def tree(self):
        return boxes_of(self.section.svg)
