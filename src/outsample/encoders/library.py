"""The only module that imports Transformers, with its hub client and PyTorch.

Each is imported when it is called for, since PyTorch alone takes seconds.
"""

import contextlib
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from outsample.arrays import Array
from outsample.encoders.sentence_models import Recipe, settings
from outsample.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

PACKAGES = ("transformers", "huggingface_hub", "torch")
ACTIVATIONS = ("Identity", "Tanh", "ReLU", "GELU", "SiLU", "Sigmoid")  # of torch.nn
HUB_SECONDS = 10  # to wait for a list of files
CHARACTERS_PER_TOKEN = 50  # far more than any text has, so what is beyond need not be tokenised
_ONE_AT_A_TIME = threading.Lock()  # a tokeniser and the settings of PyTorch are shared
_LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


class UnreachableError(InputError):
    """The hub did not answer."""


def require() -> None:
    if not all(map(find_spec, PACKAGES)):
        raise InputError(
            "pictures and --embed need the encoders extra, which is not installed.",
            'Run: pip install "outsample[encoders]". Or leave the column out with --drop.',
        )


def hub_files(name: str, revision: str | None) -> list[str]:
    import huggingface_hub

    with _hub(name):
        found = huggingface_hub.model_info(name, revision=revision, timeout=HUB_SECONDS)
    return [each.rfilename for each in found.siblings or ()]


def download(
    name: str, revision: str | None, files: list[str], announce: Callable[[int], None]
) -> Path:
    """The folder that has these files. `announce` first gets the bytes to fetch, if any."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class Silent(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords | {"disable": True})

    asked: dict[str, Any] = {"revision": revision, "allow_patterns": files}
    with _hub(name):
        plan = snapshot_download(name, dry_run=True, tqdm_class=Silent, **asked)
        if size := sum(each.file_size or 0 for each in plan if each.will_download):
            announce(size)
        return Path(snapshot_download(name, tqdm_class=None if size else Silent, **asked))


def downloaded(name: str, revision: str | None, patterns: Sequence[str]) -> Path | None:
    """The folder of an earlier download, found without the network."""
    from huggingface_hub import snapshot_download

    with contextlib.suppress(OSError, ValueError):
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=[*patterns], local_files_only=True
            )
        )
    return None


@contextlib.contextmanager
def _hub(name: str) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except Exception as error:  # the client passes on whatever its HTTP library raises
        status = getattr(getattr(error, "response", None), "status_code", None)
        if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
            raise InputError(
                f'there is no encoder "{name}" that you may use, on the Hugging Face Hub or here.',
                "Check the name and any revision, or give a folder. A private one needs HF_TOKEN.",
            ) from error
        raise UnreachableError(
            f"{name} cannot be downloaded: {_reason(error)}",
            "Connect once, or copy the model's folder here and name it with --encoder.",
        ) from error


class PictureModel:
    def __init__(self, folder: Path, name: str, threads: int | None) -> None:
        self._name, self._threads = name, threads
        with _ONE_AT_A_TIME, _running(name, threads):
            from transformers import AutoImageProcessor

            self._model, self._pools = _model(folder)
            self._prepare = AutoImageProcessor.from_pretrained(folder, backend="pil", **_LOCAL)

    def __call__(self, picture: "Image") -> Array:
        """The model's own pooled output, or else its first token, or its mean over places."""
        with _ONE_AT_A_TIME, _running(self._name, self._threads):
            two_towers = getattr(self._model, "get_image_features", None)
            output = (two_towers or self._model)(**self._prepare(picture, return_tensors="pt"))
            pooled = getattr(output, "pooler_output", None)
            if self._pools and pooled is not None:
                return np.asarray(pooled.numpy().ravel())
            states = output.last_hidden_state.numpy()[0]
            return np.asarray(states[0] if states.ndim == 2 else states.mean(axis=(1, 2)))


class TextModel:
    def __init__(self, folder: Path, name: str, threads: int | None) -> None:
        self._name, self._threads = name, threads
        with _ONE_AT_A_TIME, _running(name, threads):
            from transformers import AutoTokenizer

            self._recipe, model = Recipe.of(folder), _model(folder)[0]
            self._model = model.get_encoder() if model.config.is_encoder_decoder else model
            self._dense = [*map(_dense_layer, sorted(folder.glob("*Dense/config.json")))]
            self._tokenise: Any = AutoTokenizer.from_pretrained(folder, **_LOCAL)
            # Padding on the left would move a text's positions with the rest of its batch.
            self._tokenise.padding_side = "right"
            self._tokenise.pad_token = self._tokenise.pad_token or self._tokenise.eos_token
            places = getattr(model.config, "max_position_embeddings", 512)
            self._longest = self._recipe.longest or min(self._tokenise.model_max_length, places)

    def __call__(self, texts: Sequence[str]) -> tuple[Array, list[int]]:
        """Texts × numbers, and the token at which each text was cut, or 0."""
        most = self._longest
        texts = [self._recipe.prepared(text[: CHARACTERS_PER_TOKEN * most]) for text in texts]
        with _ONE_AT_A_TIME, _running(self._name, self._threads):
            whole = self._tokenise(texts, truncation=False, verbose=False)["input_ids"]
            tokens = self._tokenise(
                texts, padding=True, truncation=True, max_length=most, return_tensors="pt"
            )
            states = self._model(**tokens).last_hidden_state.numpy()
            pooled = self._recipe.pooled(states, tokens["attention_mask"].numpy() > 0)
            for layer in self._dense:
                pooled = layer(pooled)
        return pooled, [most * (len(each) > most) for each in whole]


def _dense_layer(config: Path) -> Callable[[Array], Array]:
    """One that a sentence model has after its pooling."""
    import torch
    from safetensors.torch import load_file

    how, tensors = settings(config), load_file(config.with_name("model.safetensors"))
    activation = how.get("activation_function", "Tanh").rpartition(".")[2]
    if activation not in ACTIVATIONS:
        raise ValueError(f'its activation, "{activation}", is not known')
    if how.get("module_input_name", "sentence_embedding") != "sentence_embedding":
        raise ValueError(f"its layer {config.parent.name} does not follow the pooling")
    arrays = {name: tensor.float().numpy() for name, tensor in tensors.items()}

    def layer(inputs: Array) -> Array:
        sums = inputs @ arrays["linear.weight"].T + arrays.get("linear.bias", 0)
        outputs = getattr(torch.nn, activation)()(torch.from_numpy(sums)).numpy()
        if how.get("use_residual"):
            residual = arrays.get("residual.weight")
            outputs += inputs if residual is None else inputs @ residual.T
        return np.asarray(outputs)

    return layer


def _model(folder: Path) -> tuple[Any, bool]:
    """The model, and whether it has a trained pooling layer. A classifier's file often has none."""
    import torch
    from transformers import AutoModel

    model, loading = AutoModel.from_pretrained(
        folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **_LOCAL
    )
    if random := sorted(key for key in loading["missing_keys"] if not key.startswith("pooler.")):
        raise ValueError(f"its file lacks {len(random)} of its weights, such as {random[0]}")
    return model.eval(), not loading["missing_keys"]


@contextlib.contextmanager
def _running(name: str, threads: int | None) -> Iterator[None]:
    """Quietly, on these threads, with one error for a model that will not run."""
    import torch
    from transformers.utils import logging

    before, level = torch.get_num_threads(), logging.get_verbosity()
    bars = logging.set_tqdm_hook(lambda make, given, how: make(*given, **how | {"disable": True}))
    torch.set_num_threads(threads or before)
    logging.set_verbosity_error()
    try:
        with torch.no_grad(), warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:  # each architecture fails in its own way
        raise InputError(
            f"{name} cannot be run as an encoder: {_reason(error)}",
            "Choose a model that needs no code of its own, or leave out --encoder.",
        ) from error
    finally:
        torch.set_num_threads(before)
        logging.set_verbosity(level)
        logging.set_tqdm_hook(bars)


def _reason(error: Exception) -> str:
    said = str(error).strip().partition("\n")[0].partition(". ")[0][:200]
    return f"{said.rstrip('.') or type(error).__name__}."
