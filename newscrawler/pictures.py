"""Tell a whole picture from a broken one, a spacer or a bomb."""

import hashlib
from dataclasses import dataclass
from io import BytesIO

from newscrawler.errors import Refused

MAX_PIXELS = 64_000_000
# Decoding takes up to 12 bytes a pixel, so larger pictures get their structure checked only.
_MAX_DECODED_PIXELS = 16_000_000
_SUFFIXES = {
    "JPEG": "jpg",
    "PNG": "png",
    "GIF": "gif",
    "WEBP": "webp",
    "AVIF": "avif",
    "BMP": "bmp",
}


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    suffix: str
    media_type: str
    sha256: str

    @property
    def path(self) -> str:
        """Named by content: no site's text gets into a path, and equal bytes are kept once."""
        return f"{self.sha256[:2]}/{self.sha256[2:40]}.{self.suffix}"


def inspect_picture(content: bytes) -> Picture:
    from PIL import Image, UnidentifiedImageError

    Image.MAX_IMAGE_PIXELS = None
    try:
        with Image.open(BytesIO(content), formats=list(_SUFFIXES)) as image:
            width, height = image.size
            # A JPEG with further frames, as cameras write them, opens as MPO.
            kind = "JPEG" if image.format == "MPO" else str(image.format)
            if width * height > MAX_PIXELS:
                raise Refused(f"a picture of more than {MAX_PIXELS // 10**6} megapixels")
            if width * height > _MAX_DECODED_PIXELS:
                image.verify()
            else:
                image.draft(None, (64, 64))
                image.load()
    except UnidentifiedImageError:
        raise Refused("not a picture") from None
    except (OSError, SyntaxError, ValueError, RuntimeError) as error:
        raise Refused("a damaged picture") from error
    digest = hashlib.sha256(content).hexdigest()
    return Picture(width, height, _SUFFIXES[kind], Image.MIME[kind], digest)
