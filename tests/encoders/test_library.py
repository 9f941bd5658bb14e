"""The real library and the real default models, which are downloaded by name on a first run."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import outsample
from outsample.encoders import library, weights
from outsample.encoders.cache import Cache
from outsample.encoders.encoder import DEFAULTS, PICTURES, TEXT
from outsample.errors import InputError
from tests.encoders.stand_in import picture, picture_folder

# The command, followed by the heavy libraries that it imported.
WATCHED = """import atexit, sys
from outsample.cli.main import main
heavy = {"torch", "transformers"}
atexit.register(lambda: print(heavy & {*sys.modules} or "light", file=sys.stderr))
main()"""


@pytest.fixture(scope="module", autouse=True)
def extra(tmp_path_factory):
    if not all(map(find_spec, library.PACKAGES)):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop('needs the real encoders: pip install -e ".[encoders]"')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OUTSAMPLE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def folder_of(reads):
    return weights.folder_of(weights.named(DEFAULTS[reads], Cache()))


def offline(*arguments, folder, **more):
    """The command in a new process, with the client offline and no model downloaded."""
    places = {name: str(folder / "no models") for name in ("HF_HOME", "HF_HUB_CACHE")}
    variables = os.environ | places | {"HF_HUB_OFFLINE": "1"} | more
    command = [sys.executable, "-c", WATCHED, *arguments]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


def test_pictures_are_learned_and_a_second_run_needs_neither_torch_nor_a_network(tmp_path):
    picture_folder(tmp_path / "train", 6)
    study = outsample.compare(
        tmp_path / "train", "folder", learners="logistic", folds=3, repeats=1, report=False
    )
    encoder = study.model.schema.columns[0].encoder
    assert (encoder.name, len(encoder.revision), encoder.width) == (DEFAULTS[PICTURES], 40, 384)
    picture(99, "blue").save(tmp_path / "new.jpg")
    assert study.model.predict(tmp_path / "new.jpg").tolist() == ["blue"]

    again = offline("compare", "train", "--target", "folder", "--dry-run", folder=tmp_path)
    assert (again.returncode, again.stderr) == (0, "light\n")
    fresh = offline("nearest", "train", folder=tmp_path, OUTSAMPLE_CACHE=str(tmp_path / "empty"))
    error, hint, imported = fresh.stderr.splitlines()
    assert error.startswith(f"error: {DEFAULTS[PICTURES]} cannot be downloaded")
    assert (fresh.returncode, "--encoder" in hint, imported) == (2, True, "light")


def test_a_picture_s_numbers_are_the_model_s_class_token():
    import torch
    from transformers import AutoImageProcessor, AutoModel

    name, shown = DEFAULTS[PICTURES], picture(0, side=300)
    pixels = AutoImageProcessor.from_pretrained(name, backend="pil")(shown, return_tensors="pt")
    with torch.no_grad():
        expected = AutoModel.from_pretrained(name)(**pixels).last_hidden_state[0, 0]
    found = library.PictureModel(folder_of(PICTURES), name, 1)(shown)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_text_s_numbers_follow_the_model_s_length_and_not_its_batch():
    model = library.TextModel(folder_of(TEXT), "the model", 1)
    texts = ["A dog barks.", "The puppy is yapping.", "Rates rose.", "word " * 254, "word " * 900]
    together, cut = model(texts)
    alone = np.vstack([model([text])[0] for text in texts])
    np.testing.assert_allclose(together, alone, atol=1e-5)
    assert cut == [0, 0, 0, 0, 256]
    np.testing.assert_allclose(together[3], together[4], atol=1e-5)
    dog, puppy, rates = together[:3] / np.linalg.norm(together[:3], axis=1, keepdims=True)
    assert dog @ puppy > 0.4 > 0.2 > dog @ rates


def test_a_folder_s_own_pooling_is_used(tmp_path):
    import torch
    from transformers import AutoModel, AutoTokenizer

    folder = shutil.copytree(folder_of(TEXT), tmp_path / "model")
    tokens = AutoTokenizer.from_pretrained(folder)("A dog barks.", return_tensors="pt")
    with torch.no_grad():
        [states] = AutoModel.from_pretrained(folder)(**tokens).last_hidden_state.numpy()
    for mode, expected in (("mean_tokens", states.mean(axis=0)), ("cls_token", states[0])):
        (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{mode}": True}))
        [found], _ = library.TextModel(folder, "the model", 1)(["A dog barks."])
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_folder_s_dense_layers_are_applied_in_order_and_are_part_of_its_digest(tmp_path):
    import torch
    from safetensors.torch import save_file

    folder = shutil.copytree(folder_of(TEXT), tmp_path / "model")
    expected = torch.tensor(library.TextModel(folder, "the model", 1)(["A dog barks."])[0]).float()
    torch.manual_seed(0)
    for place, linear, activation, residual in (
        (2, torch.nn.Linear(384, 8), torch.nn.Tanh(), False),
        (3, torch.nn.Linear(8, 8, bias=False), torch.nn.Identity(), True),
    ):
        before = weights.named(str(folder), Cache()).digest
        (layer := folder / f"{place}_Dense").mkdir()
        named = f"{activation.__module__}.{type(activation).__name__}"
        how = {"activation_function": named, "use_residual": residual}
        (layer / "config.json").write_text(json.dumps(how))
        with pytest.raises(InputError, match=f"no {place}_Dense/model.safetensors"):
            weights.named(str(folder), Cache())
        save_file(linear.state_dict(prefix="linear."), layer / "model.safetensors")
        assert weights.named(str(folder), Cache()).digest != before
        expected = activation(linear(expected)).detach() + (expected if residual else 0)
    found, _ = library.TextModel(folder, "the model", 1)(["A dog barks."])
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_embedding_knows_words_that_training_never_saw():
    words = """dog cat horse cow sheep wolf tiger rabbit bear deer goat fox lion zebra otter
    apple pear plum mango grape lemon melon banana fig lime peach cherry papaya guava apricot"""
    table = pl.DataFrame({"word": words.split(), "y": ["animal"] * 15 + ["fruit"] * 15})
    new = np.arange(30) % 15 >= 10
    options = {"learners": "logistic", "folds": 3, "repeats": 1, "report": False}

    def right(**reading):
        model = outsample.compare(table.filter(~new), "y", **reading, **options).model
        return sum(model.predict(table.filter(new)) == table.filter(new)["y"].to_numpy())

    assert right(embed="word") >= 9 > right(kind={"word": "text"})


def tiny_classifier(folder):
    """Its file has no weights for the pooling layer that the bare model has."""
    from transformers import ViTConfig, ViTForImageClassification, ViTImageProcessorPil

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = ViTConfig(num_hidden_layers=1, image_size=32, **sizes)
    ViTForImageClassification(config).save_pretrained(folder)
    ViTImageProcessorPil(size={"height": 32, "width": 32}).save_pretrained(folder)
    return json.loads((folder / "config.json").read_text())


def test_no_layer_is_left_at_random(tmp_path):
    config = tiny_classifier(tmp_path)
    first, second = (library.PictureModel(tmp_path, "tiny", 1)(picture(0)) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    (tmp_path / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    with pytest.raises(InputError, match=r"lacks \d+ of its weights"):
        library.PictureModel(tmp_path, "tiny", 1)


def test_a_model_s_own_code_is_never_run(tmp_path):
    config = tiny_classifier(tmp_path)
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}
    (tmp_path / "config.json").write_text(json.dumps(config | own))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="cannot be run as an encoder"):
        library.PictureModel(tmp_path, "tiny", 1)
    assert not (tmp_path / "ran").exists()


def test_a_name_that_the_hub_lacks_gets_one_error(monkeypatch):
    with pytest.raises(InputError, match='there is no encoder "no such name"'):
        weights.named("no such name", Cache())  # the client refuses this without asking

    def not_found(*arguments, **keywords):
        error = OSError("404 Client Error")
        error.response = SimpleNamespace(status_code=404)
        raise error

    monkeypatch.setattr("huggingface_hub.model_info", not_found)
    with pytest.raises(InputError, match='there is no encoder "nobody/nothing"'):
        weights.named("nobody/nothing", Cache())
