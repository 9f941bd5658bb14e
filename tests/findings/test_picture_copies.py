import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

import outsample
from outsample.encoders.pictures import miniature
from outsample.findings.picture_copies import alike
from tests.encoders.stand_in import picture, picture_folder

pytestmark = pytest.mark.usefixtures("hub")


def copy(file, name, way):
    if way == "bytes":
        return shutil.copy(file, file.with_name(f"{name}.png"))
    original = Image.open(file)
    changed = original.resize((70, 70)) if way == "resized" else original
    changed.save(file.with_name(f"{name}.jpg"), quality=85)
    return file.with_name(f"{name}.jpg")


@pytest.fixture
def with_copies(tmp_path):
    """A table, and for each row the number of its original."""
    files = picture_folder(tmp_path, 12, side=96)
    ways = ["bytes", "saved", "resized"] * 8
    files += [copy(f, f"copy{n}", way) for n, (f, way) in enumerate(zip(files, ways, strict=True))]
    table = {"photo": [*map(str, files)], "y": [file.parent.name for file in files]}
    return table, np.tile(np.arange(24), 2)


def messages(findings, code):
    return [each.message for each in findings if each.code == code]


def test_copies_stay_on_one_side_of_every_split_and_of_the_seal(with_copies):
    table, originals = with_copies
    plan = outsample.preview(table, "y", learners="lda", seal=0.25)
    kept = originals[plan.dataset.row_numbers - 1]
    assert not set(kept) & set(originals[plan.sealed.row_numbers - 1])
    outer = [fold.outer for fold in plan.resampling.outer_folds]
    for split in [*outer, *(s for splits in plan.resampling.inner_splits for s in splits)]:
        assert not set(kept[split.train]) & set(kept[split.test])
    assert len(set(plan.dataset.groups)) == len(set(kept))
    [said] = messages(plan.findings, "picture_copies")
    assert f"in {len(kept) // 2} rows" in said
    assert not messages(plan.findings, "copies")


def test_groups_that_share_a_picture_are_merged(with_copies):
    table, originals = with_copies
    plan = outsample.preview(table, "y", learners="lda", group=np.arange(48) // 2)
    np.testing.assert_array_equal(plan.dataset.groups, originals // 2)


def test_the_user_s_own_folds_stand_with_a_warning(with_copies):
    with pytest.warns(outsample.FindingWarning, match="too kind"):
        plan = outsample.preview(with_copies[0], "y", learners="lda", fold=np.arange(48) % 5)
    assert plan.dataset.groups is None


def test_a_placeholder_is_no_copy(tmp_path):
    files = picture_folder(tmp_path)
    table = {"photo": [*map(str, files), *[str(files[0])] * 20], "y": ["a", "b"] * 25}
    assert outsample.preview(table, "y", learners="lda").dataset.groups is None


def test_copies_in_the_test_table_are_named_and_equal_names_are_not(tmp_path):
    files = picture_folder(tmp_path / "train", side=96)
    picture_folder(tmp_path / "test", 5, seed=1)
    options = {"learners": "lda", "effort": "quick", "report": False, "test": tmp_path / "test"}
    clean = outsample.compare(tmp_path / "train", "folder", **options)
    assert not clean.findings
    leaked = shutil.move(copy(files[0], "leak", "resized"), tmp_path / "test/blue")
    with pytest.warns(outsample.FindingWarning):
        study = outsample.compare(tmp_path / "train", "folder", **options)
    [said] = messages(study.findings, "test_pictures")
    assert f'"{leaked}" is "{files[0]}"' in said


def test_pictures_that_are_only_of_one_kind_are_no_copies():
    def page(n):
        sheet = Image.new("RGB", (200, 200), "white")
        ImageDraw.Draw(sheet).rectangle((0, 0, 200, 40), "navy")
        ImageDraw.Draw(sheet).text((20, 60 + 3 * (n % 8)), f"Invoice {n * 7919}", "black")
        return sheet

    tints = [picture(0, colour) for colour in ("red", "blue", "green")]
    blanks = [Image.new("RGB", (9, 9), (level,) * 3) for level in (250, 252, 255)]
    for some in ([*map(page, range(0, 320, 8))], tints, blanks):
        assert len(set(alike([*map(miniature, some)]))) == len(some)
