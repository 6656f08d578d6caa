import re
from pathlib import PureWindowsPath
from urllib.parse import quote

from hypothesis import example, given, settings
from hypothesis import strategies as st

from newscrawler.gallery.names import page_file


def test_names_are_readable_and_differ_on_a_disk_that_ignores_case():
    assert re.fullmatch(
        r"site\.test/图片-a-p-2-[0-9a-f]{16}\.html",
        page_file("https://www.site.test/%E5%9B%BE%E7%89%87/A.html?p=2"),
    )
    paths = ["/a", "/A", "/a/", "/a?b", "/a/b", ":81/a"]
    assert len({page_file(f"http://site.test{path}").lower() for path in paths}) == len(paths)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(["con", "aux.site.test", "[::1]:81", "site.test.", "例子.test"]), st.text())
@example("nul", "../../..\\CON")
@example("site.test", "图" * 999)
def test_any_url_gets_a_name_that_windows_takes(host, path):
    parts = page_file(f"http://{host}/{quote(path, safe='')}").split("/")
    assert len(parts) == 2
    for part in parts:
        assert re.fullmatch(r"\w([\w.-]*\w)?", part)
        assert len(part.encode()) <= 90
        assert not PureWindowsPath(part).is_reserved()
