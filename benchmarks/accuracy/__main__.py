"""Build the corpus of real pages, or print the accuracy on it."""

import argparse
import gzip
import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from shlex import quote
from typing import Any

from benchmarks.accuracy import articles, corpus, lists
from benchmarks.accuracy.articles import Case, Scores
from benchmarks.accuracy.passages import header_for
from newscrawler import discover, extract_article
from newscrawler.errors import Refused


def build(options: argparse.Namespace) -> None:
    labels = {kind: corpus.read_cases(corpus.LABELS / f"{kind}.jsonl") for kind in corpus.KINDS}
    names = corpus.repositories(case for cases in labels.values() for case in cases)
    if missing := [name for name in names if not (options.clones / name / ".git").exists()]:
        for name in missing:
            print(f"git clone https://github.com/{name} {quote(str(options.clones / name))}")
        sys.exit("Run these commands first.")
    problems = []
    for kind, cases in labels.items():
        problems += corpus.build(cases, options.clones, options.corpus / kind)
    if problems:
        sys.exit("\n".join(["Built without these pages, so the figures will differ:", *problems]))


def _trafilatura(page: bytes, url: str) -> dict[str, Any]:
    from trafilatura.xml import xmltotxt

    from benchmarks.extraction import peer

    found: Any = peer(page, url)
    if not found:
        return {}
    body = found.text or xmltotxt(found.body, False)
    authors = [found.author or ""]
    return {"title": found.title, "published_at": found.date, "authors": authors, "body": body}


def _score_page(case: Case, page: bytes, options: argparse.Namespace) -> Scores:
    """A page that is refused scores as an empty answer."""
    url, header = case["url"], None if options.no_header else header_for(page)
    if "articles" in case:
        with suppress(Refused):
            listing = discover(page, url, content_type=header)
            return lists.score(case, [link.url for link in listing.articles], listing.next_page)
        return {"recall": 0.0, "precision": 0.0, "next": 0.0}
    if options.trafilatura:
        return articles.score(case, _trafilatura(page, url))
    with suppress(Refused):
        if article := extract_article(page, url, content_type=header):
            return articles.score(case, asdict(article))
    return articles.score(case, {})


def score(options: argparse.Namespace) -> None:
    file = options.corpus / "cases.jsonl"
    cases = corpus.read_cases(file) if file.is_file() else []
    if options.hosts:
        cases = [x for x in cases if corpus.is_held_out(x["url"]) == (options.hosts == "held-out")]
    if not cases:
        sys.exit(f"There are no cases in {file}.")
    are_lists = "articles" in cases[0]
    if are_lists and options.trafilatura:
        sys.exit("trafilatura does not read lists.")
    sets = defaultdict(list)
    for case in cases:
        page = gzip.decompress((options.corpus / case["file"]).read_bytes())
        sets[case.get("set", "section")].append(_score_page(case, page, options))
    if len(sets) > 1:
        sets["all"] = [row for rows in sets.values() for row in rows]
    for name, rows in sets.items():
        figures = (lists if are_lists else articles).summarise(rows)
        print(f"{name:8}{len(rows):4} pages", *(f" {k} {v:.3f}" for k, v in figures.items()))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    building = commands.add_parser("build", help="take the pages from their repositories")
    building.add_argument("clones", type=Path, help="a folder with a clone at each OWNER/NAME")
    building.add_argument("corpus", type=Path, help="where to write articles/ and lists/")
    building.set_defaults(run=build)
    scoring = commands.add_parser("score", help="print the accuracy")
    scoring.add_argument("corpus", type=Path, help="a folder with cases.jsonl and gzipped pages")
    scoring.add_argument("--hosts", choices=("tuning", "held-out"), help="score only these")
    scoring.add_argument("--no-header", action="store_true", help="give no Content-Type")
    scoring.add_argument("--trafilatura", action="store_true", help="score trafilatura instead")
    scoring.set_defaults(run=score)
    options = parser.parse_args(arguments)
    options.run(options)


if __name__ == "__main__":
    main()
