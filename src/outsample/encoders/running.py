"""Encoding what the cache lacks. The model is loaded only if there is any."""

import functools
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from outsample.arrays import Array, slices
from outsample.encoders import library, weights
from outsample.encoders.cache import Cache, Entry
from outsample.encoders.encoder import PICTURES, Encoder
from outsample.encoders.progress import bar, off_the_clock, say
from outsample.errors import InputError

AT_ONCE = 16  # texts in a batch, and so much of any work is lost to Ctrl-C


@dataclass(frozen=True)
class Encoded:
    """By each path or text: a digest of its content, or why it has none. By that, its entry."""

    contents: dict[str, str] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)


def encode_pictures(
    paths: Iterable[str], encoder: Encoder, cache: Cache, threads: int | None
) -> Encoded:
    """One at a time, so a picture's numbers cannot depend on any other."""
    from outsample.encoders import pictures

    found, new = Encoded(), dict[str, list[str]]()
    for path in paths:
        try:
            found.contents[path] = pictures.content_of(path)
        except pictures.UnreadableError as error:
            found.failures[path] = str(error)
    found.entries.update(cache.get(encoder, set(found.contents.values())))
    for path, content in found.contents.items():
        if content not in found.entries:
            new.setdefault(content, []).append(path)
    if not new:
        return found
    model = None
    with off_the_clock(), bar(len(new)) as advance:
        for batch in _batches([*new]):
            entries = {}
            for content in batch:
                try:
                    picture = pictures.open_picture(new[content][0])
                except pictures.UnreadableError as error:
                    found.failures.update(dict.fromkeys(new[content], str(error)))
                else:
                    model = model or _ready(encoder, len(new), threads)
                    vector = _unit(model(picture), encoder)
                    entries[content] = Entry(vector, pictures.miniature(picture))
                advance(1)
            cache.put(encoder, entries)
            found.entries.update(entries)
    return found


def encode_texts(
    texts: Iterable[str], encoder: Encoder, cache: Cache, threads: int | None
) -> Encoded:
    """In batches of about one length, which need little padding."""
    contents = {text: hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in texts}
    found = Encoded(contents, entries=cache.get(encoder, contents.values()))
    new = sorted((text for text in contents if contents[text] not in found.entries), key=len)
    if not new:
        return found
    with off_the_clock(), bar(len(new)) as advance:
        model = _ready(encoder, len(new), threads)
        for batch in _batches(new[::-1]):
            entries = {
                contents[text]: Entry(_unit(vector, encoder), cut_at=cut_at)
                for text, vector, cut_at in zip(batch, *model(batch), strict=True)
            }
            cache.put(encoder, entries)
            found.entries.update(entries)
            advance(len(batch))
    return found


def _ready(encoder: Encoder, count: int, threads: int | None) -> Any:
    model = _loaded(encoder.name, encoder.revision, encoder.digest, encoder.reads, threads)
    if count >= AT_ONCE:  # a server that predicts a row at a time should stay silent
        what = "pictures" if encoder.reads == PICTURES else "texts"
        say(f"Encoding {count:,} {what} with {encoder.name}. The next run will find them cached.")
    return model


@functools.lru_cache(2)
def _loaded(name: str, revision: str, digest: str, reads: str, threads: int | None) -> Any:
    folder = weights.folder_of(Encoder(name, revision, digest, reads))
    return (library.PictureModel if reads == PICTURES else library.TextModel)(folder, name, threads)


def _unit(vector: Array, encoder: Encoder) -> Array:
    if not np.isfinite(vector).all():
        problem = f"{encoder.name} gives numbers that are not finite."
        raise InputError(problem, "Choose another encoder.")
    return np.asarray(vector / (np.linalg.norm(vector) or 1.0), np.float32)


def _batches(items: list[str]) -> list[list[str]]:
    return [items[part] for part in slices(len(items), AT_ONCE)]
