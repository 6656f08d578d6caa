"""Tell a whole picture from a broken one, a spacer or a bomb."""

import hashlib
import re
from dataclasses import dataclass
from io import BytesIO
from xml.parsers import expat

from newscrawler.errors import Refused
from newscrawler.gallery.jpeg import without_scan_data

MAX_PIXELS = 64_000_000
NOT_A_PICTURE = "not a picture"
# Decoding takes up to 12 bytes a pixel, so larger pictures get their structure checked only.
_MAX_DECODED_PIXELS = 16_000_000
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP")
_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<|\xff\xfe<|\xfe\xff\0<")


@dataclass(frozen=True)
class Picture:
    # None for an SVG file that states no size in pixels.
    width: int | None
    height: int | None
    format: str
    # Nothing in it can be seen.
    blank: bool
    sha256: str

    @property
    def path(self) -> str:
        """Named by content: no site's text gets into a path, and equal bytes are kept once."""
        suffix = "jpg" if self.format == "jpeg" else self.format
        return f"{self.sha256[:2]}/{self.sha256[2:40]}.{suffix}"

    @property
    def media_type(self) -> str:
        return "image/svg+xml" if self.format == "svg" else f"image/{self.format}"

    def is_spacer(self, least_size: tuple[int, int]) -> bool:
        sides = zip((self.width, self.height), least_size, strict=True)
        return self.blank or any(side is not None and side < least for side, least in sides)


def inspect_picture(content: bytes) -> Picture:
    """The bytes decide, whatever the URL and the Content-Type say."""
    inspect = _inspect_svg if _XML_START.match(content) else _inspect_raster
    return inspect(content, hashlib.sha256(content).hexdigest())


def _inspect_raster(content: bytes, digest: str) -> Picture:
    from PIL import AvifImagePlugin, Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None
    # Otherwise one for each core, and every thread's stack counts towards a worker's memory limit.
    AvifImagePlugin.DEFAULT_MAX_THREADS = 1
    blank = False
    try:
        with Image.open(BytesIO(without_scan_data(content)), formats=FORMATS) as image:
            width, height = image.size
            # A JPEG with further frames, as cameras write them, opens as MPO.
            kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
            if width * height > MAX_PIXELS:
                raise Refused(f"a picture of more than {MAX_PIXELS // 10**6} megapixels")
            if width * height > _MAX_DECODED_PIXELS:
                image.verify()
            else:
                animated = getattr(image, "is_animated", False)
                image.draft(None, (64, 64))
                image.load()
                if image.has_transparency_data and not animated:
                    with_alpha = image if image.mode == "RGBA" else image.convert("RGBA")
                    blank = with_alpha.getbbox() is None
    except UnidentifiedImageError:
        raise Refused(NOT_A_PICTURE) from None
    except (OSError, SyntaxError, ValueError, RuntimeError, EOFError) as error:
        raise Refused("a damaged picture") from error
    return Picture(width, height, kind, blank, digest)


def _inspect_svg(content: bytes, digest: str) -> Picture:
    from newscrawler.core.markup import decode
    from newscrawler.core.picture_sources import pixels

    root: dict[str, str] = {}
    elements = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal elements
        if not elements:
            if name.rpartition(":")[2] != "svg":
                raise Refused(NOT_A_PICTURE)
            root.update(attributes)
        elements += 1

    # Expat loads no external entity, and refuses internal ones that blow up.
    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    try:
        parser.Parse(decode(content, "").lstrip(), True)
    except expat.ExpatError as error:
        raise Refused("a damaged picture" if elements else NOT_A_PICTURE) from error
    width, height = pixels(root.get("width")), pixels(root.get("height"))
    return Picture(width, height, "svg", elements == 1, digest)
