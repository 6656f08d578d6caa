"""Builds a corpus from the labels here and the repositories that hold the pages."""

import gzip
import hashlib
import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.accuracy.articles import Case
from benchmarks.accuracy.passages import text_of, token_line

LABELS = Path(__file__).parent / "labels"
KINDS = ("articles", "lists")


def read_cases(file: Path) -> list[Case]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def is_held_out(url: str) -> bool:
    """A third of all hosts, each with all its pages."""
    host = (urlsplit(url).hostname or "").removeprefix("www.")
    return int(hashlib.md5(host.encode(), usedforsecurity=False).hexdigest(), 16) % 3 == 0


def repositories(cases: Iterable[Case]) -> list[str]:
    return sorted({case["origin"].partition(":")[0] for case in cases})


def build(cases: list[Case], clones: Path, folder: Path) -> list[str]:
    """Writes `cases.jsonl` and the gzipped pages. Returns why each case that is left out is."""
    (folder / "pages").mkdir(parents=True, exist_ok=True)
    lines, problems = [], []
    for number, case in enumerate(cases):
        try:
            page = _page(clones, case["origin"])
            line = token_line(page) if "body" in case else ""
            texts = {
                key: text_of(case[key], line)
                for key in ("body", "optional")
                if line and key in case
            }
        except ValueError as error:
            problems.append(f"{case['origin']}: {error}")
            continue
        file = f"pages/{number:03}.html.gz"
        (folder / file).write_bytes(gzip.compress(page))
        lines.append(json.dumps(case | texts | {"file": file}) + "\n")
    (folder / "cases.jsonl").write_text("".join(lines))
    return problems


def _page(clones: Path, origin: str) -> bytes:
    """The file's last version, which may since have been deleted or moved."""
    repository, _, path = origin.partition(":")
    git = ["git", "--literal-pathspecs", "-C", str(clones / repository)]
    log = [
        *git,
        "log",
        "--all",
        "-1",
        "--no-renames",
        "--diff-filter=AM",
        "--format=%H",
        "--",
        path,
    ]
    if not (commit := subprocess.check_output(log, text=True).strip()):
        raise ValueError("the repository has no such file")
    content = subprocess.check_output([*git, "show", f"{commit}:{path}"])
    return gzip.decompress(content) if path.endswith(".gz") else content
