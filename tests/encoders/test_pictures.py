import io
import os

import numpy as np
import pytest
from PIL import Image

from outsample.encoders import pictures
from outsample.encoders.pictures import UnreadableError, open_picture
from tests.encoders.stand_in import picture

COLOURED = picture(0).resize((48, 32))
GREY = COLOURED.convert("L")


def gap(path, expected):
    opened = open_picture(str(path))
    assert (opened.mode, opened.size) == ("RGB", expected.size)
    return np.abs(np.asarray(opened, float) - np.asarray(expected.convert("RGB"))).mean()


def scaled(factor, dtype):
    return Image.fromarray((np.asarray(GREY, float) * factor).astype(dtype))


@pytest.mark.parametrize(
    ("name", "saved", "expected", "slack"),
    [
        ("grey.png", GREY, GREY, 0),
        ("16-bit.png", scaled(257, np.uint16), GREY, 0),
        ("16-bit.tif", scaled(257, np.uint16), GREY, 0),
        ("12-bit.tif", scaled(4095 / 255, np.uint16), GREY, 0.1),
        ("float.tif", scaled(1 / 255, np.float32), GREY, 0),
        ("palette.gif", COLOURED.quantize(), COLOURED, 4),
        ("one-bit.bmp", GREY.convert("1"), GREY.convert("1"), 0),
        ("cmyk.jpg", COLOURED.convert("CMYK"), COLOURED, 4),
        ("cmyk.tif", COLOURED.convert("CMYK"), COLOURED, 0),
        ("plain.webp", COLOURED, COLOURED, 6),
    ],
)
def test_every_mode_opens_as_the_same_picture(tmp_path, name, saved, expected, slack):
    saved.save(tmp_path / name)
    assert gap(tmp_path / name, expected) <= slack


def test_a_hot_pixel_does_not_darken_the_rest(tmp_path):
    saved = scaled(4095 / 255, np.uint16).copy()
    saved.putpixel((0, 0), 65_535)
    saved.save(tmp_path / "hot.tif")
    assert gap(tmp_path / "hot.tif", GREY) < 0.3


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_what_is_transparent_is_white_whatever_lies_beneath(tmp_path, mode):
    Image.new(mode, (8, 8), 0).save(
        tmp_path / "a.png", **{"transparency": 0} if mode == "P" else {}
    )
    assert gap(tmp_path / "a.png", Image.new("RGB", (8, 8), "white")) == 0


@pytest.mark.parametrize(("tag", "turn"), [(3, 180), (6, 90), (8, 270)])
def test_exif_rotation_is_honoured(tmp_path, tag, turn):
    exif = Image.Exif()
    exif[0x0112] = tag
    COLOURED.rotate(turn, expand=True).save(tmp_path / "a.jpg", exif=exif, quality=95)
    assert gap(tmp_path / "a.jpg", COLOURED) < 5


def test_a_long_strip_cannot_be_blown_up(tmp_path):
    Image.new("RGB", (20_000, 2)).save(tmp_path / "a.png")
    assert open_picture(str(tmp_path / "a.png")).size == (20, 2)


def test_each_unreadable_file_gets_its_reason(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    COLOURED.save("whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:200])
    (tmp_path / "empty.jpg").touch()
    COLOURED.save("program.jpg", "EPS")  # which Pillow would hand to Ghostscript
    Image.new("1", (9_500, 9_500)).save("vast.png")
    os.mkdir("folder.png")  # noqa: PTH102
    reasons = {
        "cut.png": "damaged or cut short",
        "empty.jpg": "not in a known format",
        "program.jpg": "not in a known format",
        "vast.png": "over 80 megapixels",
        "folder.png": "not a file",
        "absent.png": "no such file|cannot find",
    }
    for name, reason in reasons.items():
        with pytest.raises(UnreadableError, match=reason):
            open_picture(name)
    monkeypatch.setattr(pictures, "MOST_BYTES", 10)
    with pytest.raises(UnreadableError, match=r"over \d+ MB"):
        pictures.content_of("whole.png")


def test_a_thumbnail_is_small_and_keeps_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x013B] = "A. Photographer"
    picture(0, side=600).save(tmp_path / "a.jpg", exif=exif, comment="At home")
    made = pictures.thumbnail(str(tmp_path / "a.jpg"))
    assert Image.open(io.BytesIO(made)).size == (128, 128)
    assert b"Photographer" not in made
    assert b"At home" not in made
