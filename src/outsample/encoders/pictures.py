"""Picture files as people save them, opened as upright RGB."""

import hashlib
import io
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

MOST_PIXELS, MOST_BYTES = 80_000_000, 250_000_000
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM", "JPEG2000")
AMPLE_SIDE = 1024  # more than any encoder looks at
MOST_ELONGATED = 10  # an encoder enlarges the short side, and the long one with it
MINIATURE_SIDE, THUMBNAIL_SIDE = 16, 128
HOT_PIXELS = 0.001  # the share of the brightest, which a sensor's faults may have made
_WHITES = (1, 255, 4095, 65535)  # in floats, and in 8, 12 and 16 bits


class UnreadableError(Exception):
    """Its message is the reason, in a few words."""


def content_of(path: str) -> str:
    """A digest of the file's bytes."""
    with _reading(path), Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check(path: str) -> None:
    """That it can be read to its end."""
    with _opened(path) as picture:
        picture.draft(None, (1, 1))
        picture.load()


def open_picture(path: str) -> Image.Image:
    """Turned as its EXIF tag says, and on white where it is transparent."""
    with _opened(path) as stored:
        stored.draft(None, (AMPLE_SIDE, AMPLE_SIDE))
        picture = _as_rgb(ImageOps.exif_transpose(stored))
    picture = picture.reduce(max(min(picture.size) // AMPLE_SIDE, 1))
    size = tuple(min(side, MOST_ELONGATED * min(picture.size)) for side in picture.size)
    return picture if size == picture.size else ImageOps.fit(picture, (size[0], size[1]))


def miniature(picture: Image.Image) -> bytes:
    """The picture as a small square, which saving and resizing hardly change."""
    return picture.resize((MINIATURE_SIDE,) * 2, Image.Resampling.BICUBIC).tobytes()


def thumbnail(path: str) -> bytes:
    """A small JPEG with none of the file's metadata, or nothing if it cannot be read."""
    try:
        picture = open_picture(path)
    except UnreadableError:
        return b""
    picture.thumbnail((THUMBNAIL_SIDE,) * 2)
    picture.info.clear()
    picture.save(written := io.BytesIO(), "JPEG", quality=80)
    return written.getvalue()


def _as_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        levels = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
        levels -= min(levels.min(), 0)
        bright = np.quantile(levels, 1 - HOT_PIXELS, method="lower") or levels.max()
        white = next((white for white in _WHITES if bright <= white), bright)
        picture = Image.fromarray(np.rint(levels.clip(0, white) * (255 / white)).astype(np.uint8))
    if picture.has_transparency_data:
        paper = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(paper, picture.convert("RGBA"))
    return picture.convert("RGB")


@contextmanager
def _opened(path: str) -> Iterator[Image.Image]:
    quiet = warnings.catch_warnings(action="ignore")
    with _reading(path), quiet, Image.open(path, formats=FORMATS) as picture:
        if picture.width * picture.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        yield picture


@contextmanager
def _reading(path: str) -> Iterator[None]:
    try:
        facts = Path(path).stat()
        if not stat.S_ISREG(facts.st_mode):
            raise UnreadableError("not a file")
        if facts.st_size > MOST_BYTES:
            raise UnreadableError(f"over {MOST_BYTES // 10**6} MB")
        yield
    except UnreadableError:
        raise
    except Image.DecompressionBombError:
        raise UnreadableError(f"over {MOST_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise UnreadableError("not in a known format") from None
    except Exception as error:  # a damaged file can raise anything
        reason = getattr(error, "strerror", None) or "damaged or cut short"
        raise UnreadableError(reason.lower()) from error
