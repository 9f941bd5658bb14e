import json
import shutil

import pytest

from outsample.encoders import library, weights
from outsample.encoders.cache import Cache, cache_file
from outsample.encoders.encoder import DEFAULTS, PICTURES, TEXT
from outsample.errors import InputError
from tests.encoders.stand_in import REVISION, model_folder

NAME = DEFAULTS[PICTURES]


def named(name):
    return weights.named(str(name), Cache())


def test_a_download_is_announced_once_and_has_no_pickle_and_no_code(hub, capsys):
    encoder = named(NAME)
    assert named(NAME) == encoder
    assert (encoder.name, encoder.revision, encoder.reads) == (NAME, REVISION, PICTURES)
    assert (
        capsys.readouterr().err == f"Downloading {NAME} from the Hugging Face Hub, once: 88 MB.\n"
    )
    assert sorted(hub.fetched) == ["config.json", "model.safetensors", "preprocessor_config.json"]


def test_without_a_network_only_an_earlier_download_will_do(hub):
    encoder = named(NAME)
    hub.online = False
    cache_file().unlink()
    assert named(NAME) == encoder
    assert weights.folder_of(encoder).name == REVISION
    with pytest.raises(InputError, match="cannot be downloaded"):
        named(DEFAULTS[TEXT])


def test_without_the_extra_the_error_comes_before_any_request(hub, monkeypatch):
    monkeypatch.setattr(library, "PACKAGES", ("not_installed",))
    with pytest.raises(InputError, match=r'pip install "outsample\[encoders\]"'):
        named(NAME)
    assert hub.requests == 0


def test_a_folder_s_other_files_do_not_count_but_its_settings_do(hub, tmp_path):
    from_hub = named(NAME)
    folder = shutil.copytree(weights.folder_of(from_hub), tmp_path / "copy")
    (folder / "README.md").write_text("A copy")
    recorded = named(folder)
    assert recorded.digest == from_hub.digest
    for name in ("model.safetensors", "preprocessor_config.json"):
        (folder / name).write_text('{"changed": 1}')
        with pytest.raises(InputError, match="does not have the weights"):
            weights.folder_of(recorded)
        shutil.copy(weights.folder_of(from_hub) / name, folder)
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="no longer in"):
        weights.folder_of(recorded)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"model.safetensors": None, "pytorch_model.bin": ""}, "has no model.safetensors"),
        ({"config.json": None}, "not a whole Transformers model"),
        ({"config.json": {"transformers_weights": "adapter_model.bin"}}, "transformers_weights"),
        ({"config.json": {"text": {"_attn_implementation": "some/kernel"}}}, "_attn_implem"),
        ({"model.safetensors.index.json": {"weight_map": {"w": "other.bin"}}}, "other.bin"),
        ({"adapter_config.json": {}}, "adapter_config.json"),
        ({"config.json": "a string"}, "is damaged"),
    ],
)
def test_only_a_model_s_own_safetensors_are_loaded(hub, tmp_path, files, message):
    model_folder(tmp_path, TEXT)
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
        if content is None:
            (tmp_path / name).unlink()
    with pytest.raises(InputError, match=message):
        named(tmp_path)


def test_a_path_that_is_no_folder_is_never_sent_to_the_hub(hub, tmp_path):
    for path in (tmp_path / "absent", "./absent", model_folder(tmp_path, TEXT) / "config.json"):
        with pytest.raises(InputError, match="is not a folder"):
            named(path)
    assert hub.requests == 0
