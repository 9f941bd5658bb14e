"""Pictures and --embed through every command, with made-up encoders."""

import io
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image

import outsample
from outsample.encoders import library
from outsample.encoders.encoder import DEFAULTS, PICTURES, TEXT
from outsample.errors import InputError
from tests.cli import running
from tests.encoders.stand_in import REVISION, model_folder, picture, picture_folder

pytestmark = pytest.mark.filterwarnings("ignore::outsample.FindingWarning")

QUICK = "--effort quick --folds 3 --threads 1"
FEW = {"effort": "quick", "folds": 3, "threads": 1}


@pytest.fixture(autouse=True)
def in_a_folder(hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shop():
    """A table in a folder of its own. The photo tells `y`, and only meanings tell `liked`."""
    files, rng = picture_folder(Path("shop/photos"), 24), np.random.default_rng(0)
    liked = rng.permutation(48) % 2
    words = [rng.choice([["bad", "poor"], ["good", "fine"]][each]) for each in liked]
    table = pl.DataFrame(
        {
            "photo": [file.relative_to("shop").as_posix() for file in files],
            "price": rng.normal(size=48).round(2),
            "note": [f"it was {word}{n} all in all" for n, word in enumerate(words)],
            "y": [file.parent.name for file in files],
        }
    )
    table.write_csv("shop/items.csv")
    return table


def run(command):
    return running.run(f"outsample {command}")


def refusal(command):
    return running.refusal(f"outsample {command}")


def table_from(command):
    return pl.read_csv(io.StringIO(run(command).out))


def said(command):
    return run(f"{command} --json").json


def codes(document):
    return {each["code"]: each["message"] for each in document["findings"]}


def test_a_folder_is_compared_tested_and_predicted(hub):
    picture_folder(Path("train"))
    picture_folder(Path("test"), 4, seed=1)
    study = said(f"compare train --target folder --test test --learners logistic,knn {QUICK}")
    assert study["estimate"]["accuracy"]["value"] == 1
    assert study["encoders"]["image"]["revision"] == REVISION
    assert said("test train.study test")["estimate"]["accuracy"]["value"] == 1
    predicted = table_from("predict train.study test --reasons 3")
    assert predicted["predicted"].to_list() == predicted["folder"].to_list()
    assert predicted["reason_1"][0].startswith(f"image = {Path('test/blue/00.png')} (")
    assert "reason_2" not in predicted.columns
    assert hub.encoded == 38
    assert table_from("predict train.study test/red")["predicted"].to_list() == ["red"] * 4
    assert table_from("predict train.study test/blue/01.png")["predicted"].to_list() == ["blue"]
    model = outsample.load("train.study").model
    assert model.predict([Path("test/red/00.png"), "test/blue/00.png"]).tolist() == ["red", "blue"]
    assert "reads pictures cannot be exported" in refusal(
        "export train.study --to onnx --out m.onnx"
    )


def test_a_folder_s_litter_is_passed_over_and_its_bad_files_are_named(hub):
    files = picture_folder(Path("train"), 8)
    files[0].rename(files[0].with_suffix(".PNG"))
    for name in (".DS_Store", "red/Thumbs.db", "red/._00.png", "red/notes.txt", "red/zz.jpg"):
        Path("train", name).write_text("no picture")
    Path("train/red/circle").symlink_to(Path("train").resolve())
    found = said("inspect train")
    assert found["rows"] == 17
    assert [(c["name"], c["kind"], c["missing"]) for c in found["columns"]] == [
        ("image", "image", 1),
        ("folder", "category", 0),
    ]
    assert found["unreadable_pictures"] == {str(Path("train/red/zz.jpg")): "not in a known format"}
    assert hub.requests == hub.loads == 0
    study = said(f"compare train --target folder --learners logistic {QUICK}")
    for notes in map(codes, (found, study)):
        assert re.search(r'1 file .*: "red.notes.txt"\.$', notes["stray_files"])
        assert 'zz.jpg" (not in a known format)' in notes["unreadable_pictures"]
    assert "zz.jpg" not in Path("train.study/report.html").read_text("utf-8")
    assert 'nothing in "image" could be encoded' in refusal("predict train.study train/red/zz.jpg")


def test_loose_pictures_are_unlabelled_and_a_bad_one_is_named():
    picture_folder(Path("train"), 4)
    picture(50).save("train/loose.png")
    Path("train/cut.png").write_bytes(Path("train/loose.png").read_bytes()[:200])
    plan = outsample.preview("train", "folder", learners="lda")
    assert (len(plan.dataset), len(plan.dataset.unlabelled)) == (8, 2)
    for document in (plan.to_json(), said("inspect train")):
        assert 'cut.png" (damaged or cut short)' in codes(document)["unreadable_pictures"]
    assert "one subfolder for each class" in refusal("compare train/red --target folder")
    assert "pictures alone" in refusal("compare train --target folder --choose readable")


def test_classes_that_lie_deeper_are_pointed_out(hub):
    for part in ("Training", "val", "seg_test"):
        picture_folder(Path("all", part), 1)
    assert "split_folders" in codes(said("inspect all"))
    assert "names the parts of a split" in refusal("compare all --target folder")
    assert hub.encoded == 0
    picture_folder(Path("train"), 8)
    Path("train/red/Ann Smith").mkdir()
    picture(50).save("train/red/Ann Smith/scan.png")
    note = codes(said(f"compare train --target folder --learners lda {QUICK}"))["nested_folders"]
    assert re.search('--group.*"red/Ann Smith"', note)
    page = Path("train.study/report.html").read_text("utf-8")
    assert ("first subfolder only" in page, "Ann Smith" in page) == (True, False)
    Path("empty").mkdir()
    assert "has no pictures" in refusal("inspect empty")


def test_paths_start_from_the_table_s_file(shop):
    def kind(command):
        return said(command)["columns"][0]["kind"]

    assert kind("inspect shop/items.csv") == "image"
    assert kind("inspect shop/items.csv --kind photo identifier") == "identifier"
    shop.with_columns(pl.col("photo").str.replace_all("/", "\\", literal=True)).write_csv(
        "shop/w.csv"
    )
    assert said("inspect shop/w.csv")["columns"][0]["missing"] == 0
    shop.write_csv("elsewhere.csv")
    assert kind("inspect elsewhere.csv") == "identifier"
    note = codes(said("inspect elsewhere.csv"))["absent_pictures"]
    assert re.search(r'no file at: "photos/\w+/\d+.png"', note)
    error = refusal("compare elsewhere.csv --target y --kind photo image")
    assert 'nothing in "photo" could be encoded' in error
    assert "photos/blue/00.png" in error


def test_file_names_with_no_files_and_dropped_pictures_need_no_extra(shop, monkeypatch):
    monkeypatch.setattr(library, "PACKAGES", ("not_installed",))
    assert "outsample[encoders]" in refusal("compare shop/items.csv --target y")
    assert not outsample.preview("shop/items.csv", "y", drop="photo").to_json()["encoders"]
    assert "identifier" in codes(outsample.preview(shop, "y").to_json())


def test_the_numbers_are_one_column_wherever_the_user_looks(shop):
    study = outsample.compare("shop/items.csv", "y", embed="note", learners="logistic", **FEW)
    explanation, model = study.result.explanation, study.model
    assert next(iter(explanation.importance.harms)) == "photo"
    assert sorted(explanation.importance.harms) == ["note", "photo", "price"]
    reasons = model.explain("shop/items.csv")
    assert reasons.columns == ["photo", "price", "note"]
    np.testing.assert_allclose(
        reasons.base + reasons.values.sum(axis=1),
        model.predict_proba("shop/items.csv")[:, model.target.positive],
    )
    assert np.abs(reasons.values).mean(axis=0).argmax() == 0
    assert re.findall(r"× \[(\w+ (?:score|embedding).*)\]", model.rules()) == [
        "photo score",
        "note score",
    ]
    table = explanation.readable.linear.coefficients
    assert table.terms[table.strongest(1)[0]] == "photo score"


@pytest.mark.parametrize("colours", [("red", "blue"), ("red", "blue", "green")])
def test_the_equation_with_one_term_for_the_picture_is_the_model(colours):
    picture_folder(Path("train"), 10, colours=colours)
    study = outsample.compare("train", "folder", learners="logistic", **FEW)
    table = study.result.explanation.readable.linear.coefficients
    sums = study.terms("train").to_numpy() @ np.vstack([table.intercepts, table.estimates])
    logs = np.log(study.model.predict_proba("train"))
    if len(colours) == 2:
        np.testing.assert_allclose(sums[:, 0], logs[:, 1] - logs[:, 0], atol=1e-4)
    else:
        np.testing.assert_allclose(sums - sums[:, :1], logs - logs[:, :1], atol=1e-4)


def test_max_columns_counts_a_picture_once_and_a_model_without_it_needs_none(shop, hub):
    options = {"learners": "logistic", "max_columns": 1, "report": False, **FEW}
    assert outsample.compare("shop/items.csv", "y", **options).result.chosen.columns == ("photo",)
    dear = outsample.compare("shop/items.csv", shop["price"] > 0, drop="y", **options)
    assert dear.model.predict({"price": [2.0, -2.0]}).tolist() == [True, False]
    readable = outsample.compare("shop/items.csv", "y", learners="cart", choose="readable", **FEW)
    assert "photo" not in readable.model.rules()


def test_embedding_adds_meaning_that_the_words_lack_and_says_what_it_cut():
    rng = np.random.default_rng(0)
    words = rng.choice(["good", "bad"], 60)
    notes = [f"{word}{n}" + " and so on" * 5 * (n < 3) for n, word in enumerate(words)]
    table = {"note": notes, "y": words}
    study = outsample.compare(table, "y", embed="note", learners="logistic,naive_bayes,knn", **FEW)
    assert study.model.predict({"note": ["great", "poor"]}).tolist() == ["good", "bad"]
    assert "in 3 rows, so only the first 12 tokens" in codes(study.to_json())["cut_texts"]


def test_a_fit_knows_nothing_of_held_out_pictures():
    files = picture_folder(Path("train"), 9)
    options = {"learners": "logistic,lda", "fold": np.arange(18) % 3, "report": False}

    def held_out():
        return outsample.compare("train", "folder", **options).result.held_out.scores

    before = held_out()
    picture(99, "green").save(files[0])
    after = held_out()
    np.testing.assert_array_equal(after[3::3], before[3::3])  # the rest of its fold
    assert not np.array_equal(after[1::3], before[1::3])


def test_each_encoder_serves_what_it_reads(shop):
    eyes, ears = model_folder(Path("eyes"), PICTURES, "a"), model_folder(Path("ears"), TEXT, "b")

    def used(*encoder, embed="note"):
        plan = outsample.preview("shop/items.csv", "y", embed=embed, encoder=encoder).to_json()
        return [Path(each["name"]).name for each in plan["encoders"].values()]

    assert used(ears, eyes) == ["eyes", "ears"]
    assert used(ears) == [Path(DEFAULTS[PICTURES]).name, "ears"]
    with pytest.raises(InputError, match="both encoders of text"):
        used(ears, DEFAULTS[TEXT])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            f"--encoder {DEFAULTS[TEXT]}",
            "is an encoder of text, but what is to be encoded is pictures",
        ),
        (f"--drop photo --encoder {DEFAULTS[TEXT]}", "--encoder has nothing to encode"),
        ("--embed nite", 'Did you mean "note"'),
        ("--embed y", "not among the columns that are used"),
        ("--embed price", "holds numbers, not text"),
        ("--embed note --kind note category", "its kind is category"),
    ],
)
def test_options_that_cannot_work_are_refused_before_any_download(shop, hub, options, message):
    assert message in refusal(f"compare shop/items.csv --target y {options}")
    assert not hub.fetched


def test_a_study_takes_its_own_weights_from_anywhere_and_no_others(shop):
    model_folder(Path("eyes"), PICTURES)
    shop["photo", "y"].write_csv("shop/items.csv")
    run(f"compare shop/items.csv --target y --encoder eyes --learners lda --no-report {QUICK}")
    picture(7, "blue").save("new.png")
    shutil.move("eyes", "moved")
    assert "Say where it is with --encoder" in refusal("predict items.study new.png")
    assert table_from("predict items.study new.png --encoder moved")["predicted"][0] == "blue"
    model = outsample.load("items.study").model
    assert model.with_encoder("moved").predict("shop/photos/red/00.png").tolist() == ["red"]
    with pytest.raises(InputError, match="does not have the weights"):
        model.with_encoder(model_folder(Path("eyes"), PICTURES, "other"))
    picture(8).save("newer.png")
    assert "does not have the weights" in refusal("predict items.study newer.png")


def test_thumbnails_are_on_a_page_only_with_show_rows():
    files = picture_folder(Path("train"))
    files[0].rename("train/red/mislabelled.png")
    for flag in ("", "--show-rows"):
        run(f"compare train --target folder --learners logistic {QUICK} {flag}")
        run(f"test train.study train --out test.html {flag}")
        pages = [Path(name).read_text("utf-8") for name in ("train.study/report.html", "test.html")]
        assert ["data:image/jpeg" in page for page in pages] == [bool(flag)] * 2
        assert ("mislabelled.png" in pages[0]) == bool(flag)


def test_clusters_and_neighbours_rest_on_the_pictures_and_not_on_their_folders():
    files = picture_folder(Path("all"), 12)
    files[0].rename("all/red/stray.png")
    Path("all/red/zz.png").touch()
    found = outsample.cluster("all", 2, methods="kmeans", report=False)
    assert found.labels[-2] == found.labels[0] != found.labels[-3]
    assert found.model.predict("all/blue").tolist() == [found.labels[0]] * 11
    near = table_from("nearest all --k 3")
    assert all("blue" in name for name in near.filter(pl.col("row") == 24)["neighbour_image"])
    assert not near["neighbour_image"].is_in([""]).any()
    [first] = said("nearest all --to all/red/03.png --k 2")["nearest"]
    assert (first["neighbour_images"][0], first["distances"][0]) == (
        first["image"],
        pytest.approx(0, abs=1e-5),
    )


def test_monitor_sees_other_pictures_as_one_changed_column():
    picture_folder(Path("train"), 30)
    picture_folder(Path("the same again"), 30, seed=1)
    picture_folder(Path("other"), 40, colours=["green"])
    study = outsample.compare("train", "folder", learners="logistic", report=False, **FEW)
    assert not outsample.monitor(study, "the same again").changed
    [column] = outsample.monitor(study, "other/green").to_json()["columns"]
    assert column["changed"]
    assert column["message"] == '"image" has pictures that are less like those of training.'


def test_unlabelled_pictures_are_named_and_copies_of_labelled_ones_join_no_graph(shop):
    Image.open(Path("shop") / shop["photo"][0]).resize((40, 40)).save("shop/smaller.png")
    copy = shop[:1].with_columns(photo=pl.lit("smaller.png"))
    rows = pl.concat([shop, copy]).select("photo", y=pl.when(pl.row_index() % 3 == 1).then("y"))
    rows[0, "y"] = shop["y"][0]
    rows.write_csv("shop/some.csv")
    study = outsample.compare("shop/some.csv", "y", learners="propagation", **FEW)
    unlabelled = rows.filter(pl.col("y").is_null())["photo"]
    assert sorted(study.unlabelled["photo"]) == sorted(unlabelled)
    assert len(study.model.members[0].fitted.inner.points) == len(shop)


def test_a_path_is_found_however_it_is_spelled():
    for n, name in enumerate(["cafe\u0301.png", "th\u00e9.png", "a b.png"]):
        picture(n).save(name)
    cells = ["caf\u00e9.png", ".\\the\u0301.png", Path("a b.png").resolve().as_uri()]
    pl.DataFrame({"photo": cells}).write_csv("names.csv")
    [column] = said("inspect names.csv")["columns"]
    assert (column["kind"], column["missing"]) == ("image", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_in_an_old_encoding_is_said_to_be_that():
    picture_folder(Path("train"), 1)[0].rename("train/blue/caf\udce9.png")
    assert "not UTF-8" in codes(said("inspect train"))["stray_files"]


def test_a_later_test_knows_training_pictures_that_were_saved_again():
    files = picture_folder(Path("train"))
    picture_folder(Path("test"), 10, seed=1)
    printed = run(f"compare train --target folder --learners lda {QUICK}").out
    assert "predict train.study NEW_PICTURES" in printed
    assert "test_pictures" not in codes(said("test train.study test"))
    Image.open(files[0]).resize((96, 96)).save("test/blue/again.jpg", quality=90)
    for command in ("test", "monitor"):
        note = codes(said(f"{command} train.study test"))["test_pictures"]
        assert re.search(r'of 1 row of the test: "test.blue.again.jpg"\.$', note)
    both = said(f"compare train --target folder --test test --learners lda {QUICK}")["findings"]
    [note] = [each["message"] for each in both if each["code"] == "test_pictures"]
    assert f'is "{files[0]}"' in note


def test_a_folder_of_classes_tests_a_model_that_was_made_from_a_table(shop):
    shop["photo", "y"].write_csv("shop/items.csv")
    run(f"compare shop/items.csv --target y --learners lda --no-report {QUICK}")
    picture_folder(Path("test"), 4, seed=1)
    assert said("test items.study test")["estimate"]["accuracy"]["value"] == 1


def test_a_cluster_is_shown_by_its_typical_pictures_and_on_a_page_only_with_show_rows():
    picture_folder(Path("all"), 12)
    picture(3, "green").save("all/red/00.png")
    for flag in ("", "--show-rows"):
        clusters = said(f"cluster all --k 2 --methods kmeans --out all.study {flag}")["clusters"]
        page = Path("all.study/report.html").read_text("utf-8")
        assert (page.count("data:image/jpeg"), ".png" in page) == (8 * bool(flag), bool(flag))
    folders = sorted([Path(path).parent.name for path in each["typical"]] for each in clusters)
    assert folders == [["blue"] * 4, ["red"] * 4]
    assert all(str(Path("all/red/00.png")) not in each["typical"] for each in clusters)


@pytest.mark.parametrize("learner", ["logistic", "lasso", "ridge"])
def test_a_picture_s_dense_columns_give_the_fit_that_sparse_ones_do(shop, learner):
    from dataclasses import replace

    from scipy.sparse import csr_array

    from outsample.views import moments

    def scores():
        options = {"learners": learner, "drop": "note", "report": False, **FEW}
        noisy = (shop["y"] == "red") ^ (shop["price"] > 0.5)
        return outsample.compare("shop/items.csv", noisy, **options).result.held_out.scores

    def as_sparse(view, matrix, mean, spread, design=moments.Design):
        made = design(view, matrix, mean, spread)
        assert made.dense
        return replace(made, matrix=csr_array(matrix)) if hasattr(view, "sparse") else made

    dense = scores()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(moments, "Design", as_sparse)
        np.testing.assert_allclose(scores(), dense, atol=0.02)
