"""Where a study keeps its finished work, and what makes that work its own."""

import contextlib
import functools
import os
from pathlib import Path

from outsample.data.features import Features
from outsample.data.links.graph import Nodes
from outsample.engine.jobs import digest
from outsample.engine.store import Store
from outsample.errors import InputError
from outsample.storage.folder import PARTIAL, WORK, data_folder
from outsample.study.planning.plan import Plan


def store_for(plan: Plan, folder: Path) -> Store:
    """Work goes to a hidden folder beside the study's, and into the study when that is saved."""
    earlier = None
    with contextlib.suppress(InputError):
        earlier = data_folder(folder) / WORK
    data = plan.data
    fingerprint = digest(
        *(_release(), *_contents(data.features)),
        *_links(data.features.nodes),
        *(data.target, data.classes, data.weights, data.groups, data.queries),
        *(vars(data.follow_up).values() if data.follow_up else ()),
        *(() if data.pool is None else (*_contents(data.pool.features), *data.pool.ties)),
    )
    folder = folder.resolve()
    if folder.exists() and not os.access(folder.parent, os.W_OK):  # such as a mounted volume
        return Store(folder / f"{PARTIAL}{WORK}", earlier, fingerprint)
    return Store(folder.parent / f".{folder.name}.unfinished", earlier, fingerprint)


def _contents(features: Features) -> tuple[object, ...]:
    block = features.sparse
    sparse = () if block is None else (block.shape, block.indptr, block.indices, block.data)
    dense = features.numbers, features.codes, *features.embeddings
    return features.names, *dense, *features.texts, *sparse


def _links(nodes: Nodes | None) -> tuple[object, ...]:
    """The graph, and what the features of its unlabelled rows have made of it."""
    if nodes is None:
        return ()
    links, smoothed = nodes.graph.links, nodes.prepared.smoothed
    topics = smoothed.topics and smoothed.topics.around
    return nodes.places, links.starts, links.targets, links.weights, smoothed.values, topics


@functools.cache
def _release() -> str:
    """The source itself, since an install from git changes without a new version number."""
    return digest(*(path.read_bytes() for path in sorted(Path(__file__).parents[2].rglob("*.py"))))
