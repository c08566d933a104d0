"""The options with which a reader settles what a file leaves unclear."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_list_like, is_numeric_dtype

Fixes = Mapping[str, Mapping[str, str]]


@dataclass
class Options:
    """Advice repeats what an option already holds, so that it can be copied word for word."""

    decimal: str | None
    text: Collection[str]
    replace: Fixes
    skip_lines: Collection[int]
    keep_lines: Collection[int]
    like: pd.DataFrame | None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        fixes = self.replace.values() if isinstance(self.replace, Mapping) else [None]
        if not all(isinstance(fix, Mapping) for fix in fixes):
            raise ValueError("replace must name the column too, as in {'smoker': {'Yes': 'yes'}}.")
        if not (is_list_like(self.skip_lines) and is_list_like(self.keep_lines)):
            raise ValueError("skip_lines and keep_lines must be lists of line numbers, like [12].")

    def is_text(self, name: str) -> bool:
        if self.like is None:
            return name in self.text
        return name not in self.like or not is_numeric_dtype(self.like[name])

    def adding(self, option: str, more: Collection) -> str:
        return f"{option}={[*getattr(self, option), *more]}"

    def replacing(self, more: Fixes) -> str:
        merged = {name: {**self.replace.get(name, {}), **more[name]} for name in more}
        return f"replace={dict(self.replace) | merged}"
