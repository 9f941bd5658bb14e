"""The cache, as encoding uses it."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from outsample.encoders import library, progress, weights
from outsample.encoders.cache import Cache, cache_file
from outsample.encoders.encoder import DEFAULTS, PICTURES, TEXT
from outsample.encoders.running import AT_ONCE, encode_pictures, encode_texts
from outsample.engine.clock import now
from tests.encoders.stand_in import model_folder, picture, picture_folder

TEXTS = [f"good word{n} and w{n * n}" for n in range(5 * AT_ONCE)]


def vectors(items, name=DEFAULTS[TEXT]):
    cache = Cache()
    encoder = weights.named(str(name), cache)
    encode = encode_pictures if encoder.reads == PICTURES else encode_texts
    found = encode([*map(str, items)], encoder, cache, 1)
    return np.array([found.entries[found.contents[str(item)]].vector for item in items])


def test_a_second_run_needs_no_model_no_network_and_no_extra(hub, tmp_path, monkeypatch):
    files = picture_folder(tmp_path, 2)
    first = vectors(files, DEFAULTS[PICTURES]), vectors(TEXTS)
    used = hub.requests, hub.loads, hub.encoded
    monkeypatch.setattr(library, "PACKAGES", ("not_installed",))
    np.testing.assert_array_equal(vectors(files, DEFAULTS[PICTURES]), first[0])
    np.testing.assert_array_equal(vectors(TEXTS[::-1]), first[1][::-1])
    assert (hub.requests, hub.loads, hub.encoded) == used == (2, 2, 4 + len(TEXTS))


def test_the_key_is_the_content_and_the_weights(hub, tmp_path):
    one, other = (model_folder(tmp_path / name, PICTURES, name) for name in ("one", "other"))
    picture(1).save(tmp_path / "a.png")
    before = vectors([tmp_path / "a.png"], one)
    renamed = shutil.copy(tmp_path / "a.png", tmp_path / "b.png")
    vectors([renamed], shutil.copytree(one, tmp_path / "moved"))
    assert hub.encoded == 1
    vectors([renamed], other)
    assert hub.encoded == 2
    picture(2).save(renamed)
    assert not np.allclose(vectors([renamed], one), before)


def test_a_file_that_cannot_be_read_does_not_load_the_model(hub, tmp_path):
    (tmp_path / "a.png").write_text("not a picture")
    cache = Cache()
    found = encode_pictures(
        [str(tmp_path / "a.png")], weights.named(DEFAULTS[PICTURES], cache), cache, 1
    )
    assert ([*found.failures.values()], hub.loads) == (["not in a known format"], 0)


def test_what_was_done_before_ctrl_c_is_kept(hub):
    hub.stop_after = 2 * AT_ONCE
    with pytest.raises(KeyboardInterrupt):
        vectors(TEXTS)
    hub.stop_after = np.inf
    assert len(vectors(TEXTS)) == hub.encoded == len(TEXTS)


def test_encoding_does_not_count_towards_a_time_limit(hub, monkeypatch):
    monkeypatch.setattr(time, "monotonic", lambda: 100.0 * hub.encoded)
    monkeypatch.setattr(progress, "_seconds", 0.0)
    started = now()
    vectors(TEXTS)
    assert (now(), time.monotonic()) == (started, 100 * len(TEXTS))


def test_runs_at_once_share_the_cache(hub, tmp_path, capsys):
    folder = model_folder(tmp_path, TEXT)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda n: vectors(TEXTS[n:], folder)[3 - n :], range(4)))
    done = hub.encoded
    for each in found:
        np.testing.assert_array_equal(each, vectors(TEXTS, folder)[3:])
    assert hub.encoded == done
    assert "note:" not in capsys.readouterr().err


@pytest.mark.parametrize("fault", ["damaged", "no folder"])
def test_a_cache_that_cannot_be_used_is_named_and_done_without(hub, capsys, fault):
    expected = vectors(TEXTS)
    if fault == "damaged":
        cache_file().write_bytes(b"rubbish" * 1000)
    else:
        shutil.rmtree(cache_file().parent)
        cache_file().parent.touch()
    np.testing.assert_array_equal(vectors(TEXTS), expected)
    assert capsys.readouterr().err.count(f"{cache_file()} cannot be used") == 1
