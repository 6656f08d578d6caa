import json

from newscrawler.search import index
from tests.support.archive import connected, store, story

HOSTILE = "\x1b]0;owned\x07\x9b2J\u202e[bold]"


def test_results_are_marked_and_crawled_text_cannot_drive_the_terminal(crawler):
    fields = {"seed_title": HOSTILE, "url": f"http://desk.example/{HOSTILE}"}
    with connected(crawler) as connection:
        store(connection, story(f"{HOSTILE}北京", HOSTILE, published_at="2024-05-03", **fields))
        plain = store(connection, story("Plain", "在北京 today", published_at="2024-05-09"))

        listed = crawler.run("search", "北京", "--json").output
        assert [each["title"] for each in json.loads(listed)] == [f"{HOSTILE}北京", "Plain"]
        assert index.waiting(connection) == 0
    narrowed = crawler.run("search", "--since", "2024-05-04", "--seed", "desk", "北京", "-gone")
    assert narrowed.output == f"Plain\n2024-05-09 · Desk\n在北京 today\n{plain[0]}\n\n1 article.\n"
    for word in ("-today", "-Lebanon", "-sanction", "-hope"):
        kept = json.loads(crawler.says("search", "北京", word, "--json", "-LINFO"))
        assert len(kept) == (1 if word == "-today" else 2)

    crawler.environment |= {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}
    shown = crawler.run("search", "北京", "--limit", "1").output
    assert "\x1b[1;35m北京" in shown
    assert "[bold]" in shown
    assert "The best 1 of 2" in shown
    assert not [code for code in ("\x1b]", "\x07", "\x9b", "\u202e") if code in shown + listed]


def test_mistakes_get_one_sentence(crawler):
    for words, sentence in {
        (): "Give the words",
        ("a", "--sinse", "2024-05-03"): "There is no option --sinse",
        ("a", "--limit", "0"): "--limit must be",
        ("(a", "OR", "b"): 'The search cannot be read: "(" at character 1 is never closed.',
        ("--", "--a"): "There is no archive",
    }.items():
        result = crawler.run("search", *words)
        assert (result.status, result.output.count("\n")) == (1, 1)
        assert result.output.startswith(sentence)
