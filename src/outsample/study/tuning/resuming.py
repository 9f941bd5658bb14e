"""Where a study keeps its finished work, and what makes that work its own."""

import contextlib
import functools
import os
from pathlib import Path

from outsample.engine.jobs import digest
from outsample.engine.store import Store
from outsample.errors import InputError
from outsample.storage.folder import PARTIAL, WORK, data_folder
from outsample.study.planning.design import Design


def store_for(design: Design, folder: Path) -> Store:
    """Work goes to a hidden folder beside the study's, and into the study when that is saved."""
    earlier = None
    with contextlib.suppress(InputError):
        earlier = data_folder(folder) / WORK
    bench, features = design.bench, design.bench.features
    block = features.sparse
    sparse = () if block is None else (block.shape, block.indptr, block.indices, block.data)
    fingerprint = digest(
        *(_release(), features.names, features.numbers, features.codes, *features.texts, *sparse),
        *(bench.target, bench.classes, bench.weights, bench.groups, bench.queries),
    )
    folder = folder.resolve()
    if folder.exists() and not os.access(folder.parent, os.W_OK):  # such as a mounted volume
        return Store(folder / f"{PARTIAL}{WORK}", earlier, fingerprint)
    return Store(folder.parent / f".{folder.name}.unfinished", earlier, fingerprint)


@functools.cache
def _release() -> str:
    """The source itself, since an install from git changes without a new version number."""
    return digest(*(path.read_bytes() for path in sorted(Path(__file__).parents[2].rglob("*.py"))))
