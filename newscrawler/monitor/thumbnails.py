"""Small copies of pictures, made in memory, one at a time."""

import logging
import threading
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from newscrawler.gallery.pictures import FORMATS

logger = logging.getLogger(__name__)

SIZE = (360, 270)
MAX_BYTES = 32 * 2**20
# As decoded. A plain JPEG is decoded at an eighth of its width, so any that was stored fits.
MAX_PIXELS = 16_000_000
# A progressive JPEG takes a pass over the whole picture for each scan; a dozen is usual.
_MAX_SCANS = 100
_turn = threading.Lock()


@lru_cache(maxsize=1000)
def thumbnail_of(file: Path, version: str) -> bytes | None:
    """A WebP, or None for a picture that is damaged or too costly. `version` keys the cache."""
    try:
        with _turn:
            return _shrink(file.read_bytes()) if file.stat().st_size <= MAX_BYTES else None
    except (
        *(OSError, SyntaxError, ValueError, RuntimeError, EOFError),
        Image.DecompressionBombError,
    ) as error:
        logger.info("No thumbnail of %s: %s", file, error)
        return None


def _shrink(content: bytes) -> bytes | None:
    with Image.open(BytesIO(content), formats=FORMATS) as image:
        scans = content.count(b"\xff\xda") if image.info.get("progressive") else 0
        # All of a progressive JPEG is held until its last scan, however small the result.
        if scans > _MAX_SCANS or (scans and image.width * image.height > 2 * MAX_PIXELS):
            return None
        image.draft(None, SIZE)
        if image.width * image.height > MAX_PIXELS:
            return None
        # Pillow would clip 16 bits of grey to their lowest 256 values, which leaves white.
        is_deep = image.mode.startswith("I")
        small = image.convert("I").point(lambda v: v / 256).convert("L") if is_deep else image
        mode = "RGBA" if image.has_transparency_data and not is_deep else "RGB"
        small = small if small.mode == mode else small.convert(mode)
        small.thumbnail(SIZE)
        output = BytesIO()
        ImageOps.exif_transpose(small).save(output, "WEBP", quality=70, method=2)
        return output.getvalue()
