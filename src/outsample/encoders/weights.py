"""From a hub name or a folder to an encoder's files, and the digest that tells them from others."""

import hashlib
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from outsample.encoders import library
from outsample.encoders.cache import Cache
from outsample.encoders.encoder import PICTURES, TEXT, Encoder
from outsample.encoders.progress import off_the_clock, say
from outsample.encoders.sentence_models import settings
from outsample.errors import InputError
from outsample.numerals import figure

WEIGHTS = ("model.safetensors", "model-*.safetensors")
INDEX = "model.safetensors.index.json"
PROCESSORS = ("preprocessor_config.json", "processor_config.json")
VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
# Nothing else is downloaded: no pickle, and no code.
FILES = (
    *(*WEIGHTS, INDEX, *PROCESSORS, *VOCABULARIES, "config.json", "merges.txt"),
    *("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("sentence_bert_config.json", "config_sentence_transformers.json", "*Pooling/config.json"),
    *("*Dense/config.json", "*Dense/model.safetensors"),
)
# With these in its config.json, Transformers would read another file or fetch a compiled kernel.
_DETOURS = re.compile(
    r"'(transformers_weights|quantization_config|_?(attn|experts)_implementation(_internal)?)': "
    r"(?!None|'eager'|'sdpa')"
)


def what_it_reads(name: str, cache: Cache) -> str:
    """PICTURES or TEXT, without downloading the model."""
    if (folder := _folder(name)) is not None:
        return _reads(_files_in(folder), name)
    if known := cache.recall(name):
        return known.reads
    library.require()
    return _reads(_listed(name)[0], name)


def named(name: str, cache: Cache) -> Encoder:
    """A hub name means what it meant when it was first used here, so it needs no network again."""
    if (folder := _folder(name)) is not None:
        return _described(folder, str(folder), "")
    if known := cache.recall(name):
        return known
    library.require()
    files, folder = _listed(name)
    if folder is not None:
        return _described(folder, name.partition("@")[0], folder.name)
    with off_the_clock():
        folder = _download(*_parts(name), files)
    encoder = _described(folder, name.partition("@")[0], folder.name)
    cache.remember(name, encoder)
    return encoder


def folder_of(encoder: Encoder) -> Path:
    """Where exactly these weights are, downloading them if need be."""
    library.require()
    if not encoder.revision:
        if not (folder := Path(encoder.name)).is_dir():
            raise InputError(
                f"the study's encoder is no longer in {folder}.", "Say where it is with --encoder."
            )
    elif (kept := library.downloaded(encoder.name, encoder.revision, FILES)) and (
        _digest(kept) == encoder.digest
    ):
        return kept
    else:
        files = library.hub_files(encoder.name, encoder.revision)
        folder = _download(encoder.name, encoder.revision, files)
    check_same(_described(folder, encoder.name, encoder.revision), encoder)
    return folder


def check_same(found: Encoder, recorded: Encoder) -> None:
    if found.digest != recorded.digest:
        raise InputError(
            f"{found} does not have the weights that the study was made with: its files' digest "
            f"starts {found.digest[:12]}, not {recorded.digest[:12]}.",
            f"The study used {recorded}. Give a copy of that with --encoder, or run it again.",
        )


def _folder(name: str) -> Path | None:
    path = Path(name).expanduser()
    if name and path.is_dir():
        return path.resolve()
    if path.is_file() or path.is_absolute() or name.startswith(".") or not name:
        raise InputError(
            f'there is no encoder in "{name}", which is not a folder.',
            "Give the folder that has config.json and model.safetensors, or a hub name.",
        )
    return None


def _parts(name: str) -> tuple[str, str | None]:
    repository, _, revision = name.partition("@")
    return repository, revision or None


def _listed(name: str) -> tuple[list[str], Path | None]:
    """The hub's files. If it does not answer, those of an earlier download, and their folder."""
    try:
        return library.hub_files(*_parts(name)), None
    except library.UnreachableError:
        if (folder := library.downloaded(*_parts(name), FILES)) is None:
            raise
        return _files_in(folder), folder


def _download(name: str, revision: str | None, files: list[str]) -> Path:
    def announce(size: int) -> None:
        megabytes = figure(max(size / 1e6, 1), 0)
        say(f"Downloading {name} from the Hugging Face Hub, once: {megabytes} MB.")

    _reads(files, name)
    return library.download(name, revision, _among(files, FILES), announce)


def _described(folder: Path, name: str, revision: str) -> Encoder:
    reads = _reads(_files_in(folder), name)
    _check_plain(folder, name)
    return Encoder(name, revision, _digest(folder), reads)


def _files_in(folder: Path) -> list[str]:
    found = (file for pattern in FILES for file in folder.glob(pattern) if file.is_file())
    return sorted({file.relative_to(folder).as_posix() for file in found})


def _among(files: Iterable[str], patterns: Iterable[str]) -> list[str]:
    pairs = ((file, pattern) for file in files for pattern in patterns)
    return [f for f, p in pairs if fnmatchcase(f, p) and f.count("/") == p.count("/")]


def _reads(files: list[str], name: str) -> str:
    layers = (f"{Path(f).parent}/{WEIGHTS[0]}" for f in _among(files, ["*Dense/config.json"]))
    lacking = [file for file in layers if file not in files]
    if lacking := (lacking if _among(files, WEIGHTS) else [WEIGHTS[0]]):
        raise InputError(
            f"{name} has no {lacking[0]}, and weights in any other form are not loaded.",
            "A .bin or .pt file is a pickle, which can run code. Convert it, or choose another.",
        )
    if "config.json" not in files or not _among(files, PROCESSORS + VOCABULARIES):
        raise InputError(
            f"{name} is not a whole Transformers model.",
            "It needs config.json, and preprocessor_config.json or a tokenizer's files.",
        )
    return PICTURES if _among(files, PROCESSORS) else TEXT


def _check_plain(folder: Path, name: str) -> None:
    """Refuse a model that would have anything loaded but the files of its digest."""
    try:
        config, index = settings(folder / "config.json"), settings(folder / INDEX)
        shards = set(index.get("weight_map", {}).values())
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{name} is damaged: {error}.", "Get a new copy of it.") from error
    others = [*shards.difference(_among(_files_in(folder), WEIGHTS))]
    others += [found[1] for found in _DETOURS.finditer(repr(config))]
    others += [file.name for file in folder.glob("adapter_config.json")]
    if others:
        raise InputError(
            f"{name} needs more than its own safetensors files: {others[0]}.",
            "No other weights and no code are loaded. Choose another encoder.",
        )


def _digest(folder: Path) -> str:
    whole = hashlib.sha256()
    for name in _files_in(folder):
        with (folder / name).open("rb") as file:
            whole.update(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}\n".encode())
    return whole.hexdigest()
