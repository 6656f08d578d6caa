import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.storage import journal


def record(text):
    return {"url": "http://a.example/", "url_id": "0" * 32, "body": text}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    texts=st.lists(st.text() | st.just("新\u2028\x85" * 30_000), min_size=1, max_size=4),
    data=st.data(),
)
@pytest.mark.slow
def test_a_file_cut_anywhere_keeps_its_whole_records(tmp_path_factory, texts, data):
    path = tmp_path_factory.mktemp("journal") / "articles.jsonl"
    ends = [journal.append(path, record(text))[1] for text in texts]
    cut = data.draw(st.integers(0, ends[-1]) | st.sampled_from([end - 1 for end in ends]))
    path.write_bytes(path.read_bytes()[:cut])

    journal.mend(path)
    journal.append(path, record("next"))
    whole = [text for text, end in zip(texts, ends, strict=True) if end - 1 <= cut]
    lines = path.read_text("utf-8").splitlines()
    assert [json.loads(line)["body"] for line in lines] == [*whole, "next"]


def test_a_checkpoint_fits_only_the_content_that_it_was_made_on(tmp_path):
    path = tmp_path / "articles.jsonl"
    ends = [journal.append(path, record(text))[1] for text in "abc"]
    checkpoint = journal.checkpoint_at(path, ends[1])
    assert checkpoint.position == ends[1]
    assert journal.checkpoint_at(path, ends[1] - 1) is None
    assert journal.checkpoint_at(path, ends[2] + 1) is None

    path.write_bytes(path.read_bytes().replace(b'"b"', b'"x"'))
    assert journal.checkpoint_at(path, ends[1]) != checkpoint
