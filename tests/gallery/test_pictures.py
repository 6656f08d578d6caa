from io import BytesIO

import pytest
from PIL import AvifImagePlugin, Image

from newscrawler.errors import Refused
from newscrawler.gallery.pictures import inspect_picture

SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}><text>{}</text></svg>'


def encoded(image, kind):
    image.save(file := BytesIO(), kind)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "size"),
    [
        (SVG.format('width="120px" height="40.5"', "").encode("utf-8-sig"), (120, 40)),
        (SVG.format('width="100%" viewBox="0 0 1 1"', "").encode("utf-16"), (None, None)),
        (
            ('<?xml version="1.0" encoding="gbk"?>' + SVG.format("", "图")).encode("gbk"),
            (None, None),
        ),
        (
            ('\n<!DOCTYPE svg [<!ENTITY w "9">]>' + SVG.format('width="&w;"', "")).encode(),
            (9, None),
        ),
    ],
)
def test_svg(content, size):
    picture = inspect_picture(content)
    assert (picture.width, picture.height) == size
    assert (picture.path[-4:], picture.media_type) == (".svg", "image/svg+xml")
    assert not picture.is_spacer((8, 8))


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "not a picture"),
        (f"<!doctype html><html>{SVG.format('', 'Not found')}</html>", "not a picture"),
        ("<Error><Code>AccessDenied</Code></Error>", "not a picture"),
        (SVG.format("", "")[:-3], "a damaged picture"),
        (f'<!DOCTYPE svg [<!ENTITY e0 "ha">{LAUGHS}]>{SVG.format("", "&e10;")}', "a damaged"),
    ],
)
def test_other_markup_is_refused(content, reason):
    with pytest.raises(Refused, match=reason):
        inspect_picture(content.encode())


def test_thin_and_transparent_pictures_are_spacers_but_plain_ones_are_not():
    def is_spacer(size, colour):
        return inspect_picture(encoded(Image.new("RGBA", size, colour), "PNG")).is_spacer((8, 8))

    assert is_spacer((600, 2), "red")
    assert is_spacer((90, 90), (255, 255, 255, 0))
    assert not is_spacer((16, 16), "black")


def test_avif_is_decoded_on_one_thread(monkeypatch):
    content, threads = encoded(Image.new("RGB", (16, 16)), "AVIF"), []
    decoder = AvifImagePlugin._avif.AvifDecoder
    monkeypatch.setattr(AvifImagePlugin, "DEFAULT_MAX_THREADS", 0)
    monkeypatch.setattr(
        AvifImagePlugin._avif,
        "AvifDecoder",
        lambda *args: threads.append(args[2]) or decoder(*args),
    )
    assert inspect_picture(content).format == "avif"
    assert threads == [1]
