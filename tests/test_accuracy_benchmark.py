import gzip
import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.accuracy import articles, corpus, lists
from benchmarks.accuracy.__main__ import main
from benchmarks.accuracy.passages import passages_of, text_of, token_line

STORY = (
    "The harbour ferry carried its first passengers in two years on Monday, after a refit. "
    "Crowds lined the north quay from dawn, and the first three crossings sold out."
)
PAGE = f"<title>Ferry returns</title><h1>Ferry returns</h1><time>2024-05-06</time><p>{STORY}</p>"
texts = st.lists(st.sampled_from(["a", "b", "ab", "渡", "轮"]), max_size=30).map(" ".join)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(texts, texts)
def test_passages_give_back_the_text(page, text):
    line = token_line(page.encode())
    assert text_of(passages_of(text, line), line) == text


def test_wrong_answers_lose_their_scores():
    case = {"title": "Ferry", "published_at": "2024-05-06T23:30+00:00", "body": "a b c d e f g"}
    answer = {"title": "Ferry - Courier", "published_at": "2024-05-06T23:30", "body": "a b c d e"}
    figures = articles.summarise([articles.score(case, answer)])
    assert figures == pytest.approx({"body": 2 / 3, "title": 0, "day": 1, "minute": 0, "whole": 0})
    case = {"articles": ["/a", "/b"], "optional": ["/c"], "next": "/2"}
    figures = lists.score(case, ["/a/", "/c", "/d", "/e", "/f"], None)
    assert figures == {"recall": 0.5, "precision": 0.25, "next": False}


def test_a_corpus_is_built_from_a_repositorys_history_and_scored(tmp_path, capsys):
    clone = tmp_path / "clones" / "owner" / "pages"
    clone.mkdir(parents=True)
    (clone / "a.html.gz").write_bytes(gzip.compress(PAGE.encode()))
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in ("init", "add .", "commit -m Add", "rm a.html.gz", "commit -m Remove"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    case = {
        "set": "world",
        "origin": "owner/pages:a.html.gz",
        "url": "https://courier.example/ferry",
        "title": "Ferry returns",
        "published_at": "2024-05-06",
        "body": [["the harbour ferry carried", 29]],
    }
    cases = [case, case | {"origin": "owner/pages:b.html"}, case | {"body": [["a tram", 9]]}]

    problems = corpus.build(cases, tmp_path / "clones", tmp_path / "corpus")

    assert [problem.split(": ")[1] for problem in problems] == [
        "the repository has no such file",
        "the page has no passage that starts with 'a tram'",
    ]
    built = json.loads((tmp_path / "corpus" / "cases.jsonl").read_text())
    assert built["body"].split() == articles.tokens(STORY)
    main(["score", str(tmp_path / "corpus")])
    assert "1 pages  body 1.000  title 1.000  day 1.000  whole 1.000" in capsys.readouterr().out


def test_each_host_is_either_for_tuning_or_held_out(tmp_path, capsys):
    (tmp_path / "page.gz").write_bytes(gzip.compress(PAGE.encode()))
    urls = [f"https://{www}site{n}.example/ferry" for n in range(30) for www in ("", "www.")]
    cases = (json.dumps({"url": url, "file": "page.gz", "title": "Ferry returns"}) for url in urls)
    (tmp_path / "cases.jsonl").write_text("\n".join(cases))
    for hosts in ("tuning", "held-out"):
        main(["score", str(tmp_path), "--hosts", hosts])
    # Fixed, since a figure for held-out pages is worth nothing once the split has moved.
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()] == ["34", "26"]
