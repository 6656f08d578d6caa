from io import BytesIO
from random import Random

import pytest
from PIL import Image

from newscrawler.errors import Refused
from newscrawler.gallery import pictures
from newscrawler.gallery.jpeg import without_scan_data

KINDS = [{}, {"progressive": True}, {"restart_marker_blocks": 2}, {"optimize": True}]


def photograph(**options):
    Image.frombytes("RGB", (48, 40), Random(0).randbytes(48 * 40 * 3)).save(
        file := BytesIO(), "JPEG", **options
    )
    return file.getvalue()


def verdict(content):
    try:
        return pictures.inspect_picture(content)
    except Refused as refusal:
        return str(refusal)


@pytest.mark.parametrize("options", KINDS, ids=str)
def test_a_damaged_jpeg_gets_the_verdict_that_decoding_all_of_it_gives(options, monkeypatch):
    whole, random = photograph(**options), Random(1)
    assert len(without_scan_data(whole)) < len(whole) * 0.6
    files = [whole, whole + b"trailer", whole[:-1], whole[:-2]]
    for _ in range(150):
        at, size = random.randrange(len(whole)), random.choice([1, 2, 40])
        filler = random.choice([random.randbytes(size), bytes(size), b"", b"\xff\xd9"])
        files.append(whole[:at] + filler + random.choice([whole[at + size :]] * 5 + [b""]))
    quick = list(map(verdict, files))
    monkeypatch.setattr(pictures, "without_scan_data", lambda content: content)
    assert quick == list(map(verdict, files))
    assert quick[0].width == 48
    assert "a damaged picture" in quick
