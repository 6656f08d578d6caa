"""The released versions of the project, for archives that they really wrote."""

import io
import subprocess
import tarfile

from .runner import ROOT, Runner

# By the archive's format, the commit that released it.
COMMITS = {1: "c977fe6"}


def unpack(commit, folder):
    """Returns what is missing, if the checkout has no such commit."""
    done = subprocess.run(["git", "archive", commit, "newscrawler"], cwd=ROOT, capture_output=True)
    if done.returncode:
        return f"this checkout lacks the commit {commit}: run `git fetch --unshallow`"
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as files:
        files.extractall(folder, filter="fully_trusted")
    return None


def runner_like(runner, code):
    """Runs the code in that folder on the same archive."""
    return Runner(runner.folder, runner.environment | {"PYTHONPATH": str(code)})
