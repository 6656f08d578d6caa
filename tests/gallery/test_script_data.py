"""The pictures that a script holds as data, whatever else is in it."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.gallery.script_data import builds_addresses, pictures_in

PIECES = [*"[]{}(),:=+;\"'`\\/ \n", "push", "src", '"/a/b.jpg"', "'c.png'", "/*", "//", "<img "]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_script_gives_only_addresses_of_pictures_that_it_has(script):
    assert builds_addresses(script) in (True, False)
    for held in pictures_in(script):
        assert held.addresses and all(".jpg" in it or ".png" in it for it in held.addresses)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text("ab 山,:[]{}'\"\\", min_size=1, max_size=12), min_size=1, max_size=5),
    st.booleans(),
    st.sampled_from([None, 2]),
)
def test_a_gallery_in_json_keeps_each_picture_with_its_caption(captions, is_ascii, indent):
    photos = [{"src": f"/p/{n}.jpg", "caption": it} for n, it in enumerate(captions)]
    data = json.dumps({"photos": photos}, ensure_ascii=is_ascii, indent=indent)
    assert list(pictures_in(f"var page = {data};")) == [
        ([it["src"]], it["caption"]) for it in photos
    ]
