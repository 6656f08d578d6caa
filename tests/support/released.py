"""The released versions of the project, for archives that they really wrote."""

import io
import subprocess
import tarfile

from filelock import FileLock

from .runner import ROOT
from .warm import ForkingRunner

# By the archive's format, the commit that released it.
COMMITS = {1: "c977fe6"}
# Kept, so that Python compiles each only once.
_UNPACKED = ROOT / "build/released"


def whats_missing(commit=COMMITS[1]):
    if subprocess.run(["git", "cat-file", "-e", commit], cwd=ROOT, capture_output=True).returncode:
        return f"this checkout lacks the commit {commit}: run `git fetch --unshallow`"
    return None


def _unpacked(commit):
    code, unfinished = _UNPACKED / commit, _UNPACKED / f"{commit}.part"
    _UNPACKED.mkdir(parents=True, exist_ok=True)
    with FileLock(_UNPACKED / "lock"):
        if not code.exists():
            archive = subprocess.check_output(["git", "archive", commit, "newscrawler"], cwd=ROOT)
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(unfinished, filter="fully_trusted")
            unfinished.rename(code)
    return code


class _Runner(ForkingRunner):
    """Each command keeps its parent's libraries but not its newscrawler."""

    imports_anew = True


def runner_like(runner, commit=COMMITS[1]):
    """Runs that commit's code on the same archive."""
    return _Runner(runner.folder, runner.environment | {"PYTHONPATH": str(_unpacked(commit))})
