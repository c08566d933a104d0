"""Give JupyterLab the course's Start Deck command."""

from pathlib import Path

config = get_config()  # noqa: F821 (Jupyter provides it)
config.LabApp.extra_labextensions_path.append(
    str(Path(__file__).resolve().parent / "labextensions")
)
