"""Set up the course in .venv, then start it.

    python run.py lab       open the course in JupyterLab
    python run.py lab zh    open the Chinese edition
    python run.py test      run the tests
    python run.py site      build the website and the slides in build/site (needs Node.js)

Further arguments go to JupyterLab, pytest or the site builder.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
UNFINISHED = VENV / "install.unfinished"

FIRST_PAGE = "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb"
FIRST_CHINESE_PAGE = "--LabApp.default_url=/lab/tree/notebooks/zh/00_start_here.ipynb"
LAB = ["jupyterlab", FIRST_PAGE]
if hasattr(os, "geteuid") and os.geteuid() == 0:  # usual in containers, where Jupyter would refuse
    LAB.append("--allow-root")

# For each command: what to install, and the module to run.
COMMANDS = {
    "lab": ("requirements.txt", LAB),
    "test": ("requirements-dev.txt", ["tools.test", "--numprocesses=auto", "--maxprocesses=4"]),
    "site": ("requirements-dev.txt", ["tools.site"]),
}


def jupyter_config_path() -> str:
    """Where Jupyter looks for settings: .jupyter has the course's Start Deck command."""
    folders = [os.environ.get("JUPYTER_CONFIG_PATH"), str(ROOT / ".jupyter")]
    return os.pathsep.join(filter(None, folders))


def fingerprint() -> str:
    """What an install depends on: the lists of packages, and where this folder is."""
    lists = [ROOT / "pyproject.toml", *sorted(ROOT.glob("requirements*.txt"))]
    return hashlib.sha256(os.fsencode(ROOT) + b"".join(f.read_bytes() for f in lists)).hexdigest()


def needs_new_venv() -> bool:
    """True if .venv is missing or broken, or was made by another Python whose install failed."""
    if not PYTHON.exists():
        return True
    code = "import pip, sys; print(ascii((sys.base_prefix, sys.version)))"
    probe = subprocess.run([str(PYTHON), "-c", code], capture_output=True, text=True)
    if probe.returncode != 0:
        return True
    is_another = probe.stdout.strip() != ascii((sys.base_prefix, sys.version))
    has_failed = UNFINISHED.exists() or not any(VENV.glob("*.installed"))
    return is_another and has_failed


def install(requirements: str) -> None:
    """Install into .venv, unless the same install has already run to its end."""
    receipt = VENV / (requirements + ".installed")
    if PYTHON.exists() and receipt.exists() and receipt.read_text() == fingerprint():
        return
    print("Installing into .venv. This takes a few minutes, the first time only.", flush=True)
    # pip writes INSTALLER last, and would take a package cut off before that for a whole one.
    for record in list(VENV.glob("**/site-packages/*.dist-info")):
        if not (record / "INSTALLER").exists():
            shutil.rmtree(record)
    if needs_new_venv():
        subprocess.run([sys.executable, "-m", "venv", "--clear", str(VENV)], check=True)
    UNFINISHED.touch()
    subprocess.run([str(PYTHON), "-m", "pip", "install", "-r", requirements], check=True)
    UNFINISHED.unlink()
    receipt.write_text(fingerprint())


def keep_published_notebooks() -> None:
    """A download has no git history, so the tests need a copy of the notebooks as they came."""
    kept = ROOT / ".published" / "notebooks"
    if (ROOT / "notebooks").exists() and not (ROOT / ".git").exists() and not kept.exists():
        shutil.copytree(ROOT / "notebooks", kept)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (any Python may start this file)
        sys.exit("The course needs Python 3.11 or newer. Install it from python.org and try again.")
    if not arguments or arguments[0] not in COMMANDS:
        print(__doc__)
        return 0 if arguments in (["-h"], ["--help"]) else 2
    requirements, module = COMMANDS[arguments[0]]
    if arguments[:2] == ["lab", "zh"]:
        module = [FIRST_CHINESE_PAGE if word == FIRST_PAGE else word for word in module]
        del arguments[1]
    os.chdir(ROOT)
    keep_published_notebooks()
    try:
        install(requirements)
    except (subprocess.CalledProcessError, KeyboardInterrupt):
        sys.exit(
            "\nThe install stopped early (see above). Run the same command to resume it. If no "
            "package suits this Python, start run.py with one from 3.11 to 3.15."
        )

    os.environ["PATH"] = str(PYTHON.parent) + os.pathsep + os.environ.get("PATH", "")
    os.environ["JUPYTER_CONFIG_PATH"] = jupyter_config_path()
    command = [str(PYTHON), "-m", *module, *arguments[1:]]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the program that we start
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
