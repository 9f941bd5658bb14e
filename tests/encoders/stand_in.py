"""A made-up hub and made-up models, in place of the extra. Stored studies rest on their numbers."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from outsample.encoders import library, running
from outsample.encoders.encoder import DEFAULTS, PICTURES, TEXT
from outsample.errors import InputError

REVISION = "1" * 40
LONGEST = 12  # words
COLOURS = {"red": (200, 60, 60), "blue": (60, 60, 200), "green": (60, 200, 60)}
MEANINGS = {"good": "good", "fine": "good", "great": "good", "bad": "bad", "poor": "bad"}


def model_folder(folder, reads, weights="weights"):
    folder.mkdir(parents=True, exist_ok=True)
    own = "preprocessor_config.json" if reads == PICTURES else "tokenizer.json"
    for name, content in {"config.json": "{}", own: "{}", "model.safetensors": weights}.items():
        (folder / name).write_text(content)
    return folder


@dataclass
class Hub:
    """It has the two defaults, and counts what is asked of it and of its models."""

    root: Path
    online: bool = True
    requests: int = 0
    fetched: list = field(default_factory=list)
    loads: int = 0
    encoded: int = 0
    stop_after: float = np.inf  # so many are encoded before Ctrl-C

    def hub_files(self, name, revision):
        self.requests += 1
        if not self.online:
            raise library.UnreachableError(f"{name} cannot be downloaded: offline.")
        if name not in DEFAULTS.values():
            raise InputError(f'there is no encoder "{name}".')
        own = "preprocessor_config.json" if name == DEFAULTS[PICTURES] else "tokenizer.json"
        return ["config.json", own, "model.safetensors", "pytorch_model.bin", "modeling.py"]

    def download(self, name, revision, files, announce):
        if not self.downloaded(name, revision, ()):
            announce(88_000_000)
            self.fetched += files
        reads = PICTURES if name == DEFAULTS[PICTURES] else TEXT
        return model_folder(self.root / name / REVISION, reads, name)

    def downloaded(self, name, revision, patterns):
        return folder if (folder := self.root / name / REVISION).is_dir() else None

    def picture_model(self, folder, name, threads):
        self.loads += 1

        def encode(picture):
            self._count(1)
            return np.asarray(picture.resize((2, 2), Image.Resampling.BOX), float).ravel() - 100

        return encode

    def text_model(self, folder, name, threads):
        self.loads += 1

        def encode(texts):
            self._count(len(texts))
            vectors = np.full((len(texts), 8), 0.01)
            for vector, text in zip(vectors, texts, strict=True):
                for word in text.split()[:LONGEST]:
                    meaning = MEANINGS.get(word.rstrip("0123456789"))
                    vector[
                        {"good": 0, "bad": 1}.get(meaning, 2 + zlib.crc32(word.encode()) % 6)
                    ] += 1
            return vectors, [LONGEST * (len(text.split()) > LONGEST) for text in texts]

        return encode

    def _count(self, more):
        if self.encoded >= self.stop_after:
            raise KeyboardInterrupt
        self.encoded += more


def install(monkeypatch, folder):
    """With an empty cache."""
    hub = Hub(folder / "hub")
    monkeypatch.setenv("OUTSAMPLE_CACHE", str(folder / "cache"))
    for name in ("hub_files", "download", "downloaded"):
        monkeypatch.setattr(library, name, getattr(hub, name))
    monkeypatch.setattr(library, "PACKAGES", ())
    monkeypatch.setattr(library, "PictureModel", hub.picture_model)
    monkeypatch.setattr(library, "TextModel", hub.text_model)
    monkeypatch.setattr(running, "_loaded", running._loaded.__wrapped__)
    return hub


def picture(seed, colour="red", side=48):
    """Smooth blotches, with a tint."""
    blotches = np.random.default_rng(seed).normal(COLOURS[colour], 45, (5, 5, 3))
    small = Image.fromarray(blotches.clip(0, 255).astype(np.uint8))
    return small.resize((side, side), Image.Resampling.BICUBIC)


def picture_folder(folder, each=15, seed=0, colours=("red", "blue"), side=48):
    """A subfolder for each colour. Returns the files, in their order as rows."""
    for colour in colours:
        (folder / colour).mkdir(parents=True)
        for n in range(each):
            own = [seed, n, len(colour)]
            picture(own, colour, side).save(folder / colour / f"{n:02}.png")
    return sorted(folder.glob("*/*.png"))
