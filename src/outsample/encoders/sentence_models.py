"""How a sentence model wants to be run, from the files that Sentence Transformers saves."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from outsample.arrays import Array


def _weighted(states: Array, weights: Array) -> Array:
    return np.asarray(np.einsum("ijk,ij->ik", states, weights / weights.sum(axis=1, keepdims=True)))


# Each takes texts × tokens × numbers, and which tokens are real. Those come first.
POOLINGS: dict[str, Callable[[Array, Array], Array]] = {
    "cls": lambda states, real: states[:, 0],
    "max": lambda states, real: states.max(axis=1, where=real[:, :, None], initial=-np.inf),
    "mean": _weighted,
    "mean_sqrt_len": lambda states, real: _weighted(states, real) * real.sum(1)[:, None] ** 0.5,
    "weightedmean": lambda states, real: _weighted(states, real * real.cumsum(axis=1)),
    "lasttoken": lambda states, real: states[np.arange(len(states)), real.sum(axis=1) - 1],
}


@dataclass(frozen=True)
class Recipe:
    """A model without those files gets the mean of its tokens."""

    poolings: tuple[str, ...] = ("mean",)
    longest: int | None = None  # in tokens
    lower_case: bool = False
    prompt: str = ""

    @classmethod
    def of(cls, folder: Path) -> "Recipe":
        text = settings(folder / "sentence_bert_config.json")
        model = settings(folder / "config_sentence_transformers.json")
        pooling = settings(min(folder.glob("*Pooling/config.json"), default=folder / "-"))
        ticked = [key for key, on in pooling.items() if key.startswith("pooling_mode_") and on]
        modes = pooling.get("pooling_mode") or ticked or "mean"
        return cls(
            tuple(map(_pooling, [modes] if isinstance(modes, str) else modes)),
            text.get("max_seq_length"),
            bool(text.get("do_lower_case")),
            (model.get("prompts") or {}).get(model.get("default_prompt_name"), ""),
        )

    def prepared(self, text: str) -> str:
        text = (self.prompt + text).encode(errors="replace").decode()
        return text.lower() if self.lower_case else text

    def pooled(self, states: Array, real: Array) -> Array:
        return np.hstack([POOLINGS[name](states, real) for name in self.poolings])


def settings(file: Path) -> dict[str, Any]:
    """A model's JSON file, or nothing if it has none."""
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def _pooling(mode: str) -> str:
    name = mode.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
    if name not in POOLINGS:
        raise ValueError(f'its pooling, "{name}", is not known')
    return name
