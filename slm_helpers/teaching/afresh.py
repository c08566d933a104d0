"""Run All starts with no old variables, and ends where the first error is."""

import time
from typing import Any

from IPython import get_ipython
from IPython.display import Javascript, display

# Run All scrolls to the last cell, which may be many screens below the error.
SCROLL_HERE = "setTimeout(() => element.scrollIntoView({block: 'center'}), 500)"
SECONDS_TO_ARRIVE = 0.3  # The kernel cancels only those later cells that have reached it.


def start_afresh() -> None:
    """Forget the notebook's variables, and scroll to the next error. Outside Jupyter, do nothing.

    After a quick error, JupyterLab may still run later cells. They must find no old table.

    >>> start_afresh()
    """
    if shell := get_ipython():
        for name in shell.run_line_magic("who_ls", ""):
            del shell.user_ns[name]
        shell.events.register("post_run_cell", _scroll_to_error)


def _scroll_to_error(result: Any) -> None:
    if result and not result.success:
        get_ipython().events.unregister("post_run_cell", _scroll_to_error)
        time.sleep(SECONDS_TO_ARRIVE)
        display(Javascript(SCROLL_HERE))
