"""Find, identify and load an encoder. Nothing here runs code that comes with a model."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
lazy import torch
lazy from huggingface_hub import snapshot_download, try_to_load_from_cache
lazy from huggingface_hub.errors import GatedRepoError
lazy from safetensors import SafetensorError
lazy from transformers import AutoTokenizer
lazy from transformers.utils import logging

from diachrony.analyses.terms.encoding.adapting import Adapter
from diachrony.analyses.terms.encoding.bert_files import are_readable
from diachrony.corpus.store.files import key, key_of_files
from diachrony.errors import DiachronyError
from diachrony.progress import say

_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_COMPANIONS = ("*.json", "vocab.txt", "merges.txt", "*.model")


@dataclass(frozen=True)
class Model:
    """`identity` is a key for the weights, configuration and vocabulary. One that `is_bert` needs no PyTorch."""

    name: str
    folder: Path
    identity: str
    n_layers: int
    width: int
    is_bert: bool
    adapter: Adapter | None = None

    @property
    def is_xl_lexeme(self) -> bool:
        """Nothing but its name tells XL-LEXEME from XLM-R."""
        return "xllexeme" in re.sub(r"[\W_]", "", Path(self.name).name.lower())

    @property
    def knows_senses(self) -> bool:
        """Whether it was trained so that the cosine of two usages, at its last layer, says if they have one sense."""
        return self.adapter is not None or self.is_xl_lexeme

    def changes(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        return self.adapter.changes() if self.adapter else {}


@dataclass(frozen=True)
class Recipe:
    """Everything that shapes a vector. `arithmetic` is `float32`, `float16` (on a GPU), `bfloat16` or `int8`."""

    model: Model
    layers: tuple[int, ...]
    arithmetic: str = "float32"
    device: str = "cpu"

    @property
    def rounding(self) -> str:
        """What vectors are stored under. Those of two ways of making integers differ a little, and must not mix."""
        return "int8 in blocks" if self.arithmetic == "int8" else self.arithmetic


def _unloadable(name: str, reason: object) -> DiachronyError:
    first_line = next((line for line in str(reason).splitlines() if line.strip()), type(reason).__name__)
    return DiachronyError(
        f"The model {name!r} cannot be loaded: {re.sub(r' ?[(]Request ID.*', '', first_line).rstrip('. ')}. "
        "Give --model the name of an encoder on huggingface.co, or a folder that holds one."
    )


def _files(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern)})


def _download(name: str) -> Path:
    config = try_to_load_from_cache(name, "config.json")
    if isinstance(config, str):
        folder = Path(config).parent
        if _files(folder, _WEIGHTS) and _files(folder, ("tokenizer.json", "vocab.*", "*.model")):
            return folder
    say(f"Fetching the model {name} from Hugging Face, once.")
    # The weights come last, so that a folder that has them is complete.
    snapshot_download(name, allow_patterns=list(_COMPANIONS), ignore_patterns="*/*")
    for weights in _WEIGHTS:
        folder = Path(snapshot_download(name, allow_patterns=[weights], ignore_patterns="*/*"))
        if _files(folder, _WEIGHTS):
            break
    return folder


def find_model(name: str | Path) -> Model:
    """An adapter over its base, the model in a folder, or one on Hugging Face, fetched unless it is here already."""
    try:
        adapter = Adapter.named(str(name))
    except OSError, SafetensorError, KeyError, ValueError:
        raise _unloadable(str(name), "it is no file of an adapter for senses") from None
    if adapter is None:
        return _find_plain(name)
    base = _find_plain(adapter.base)
    identity = key(base.identity, _identity(_stamps([adapter.path])))
    return replace(base, name=str(name), identity=identity, n_layers=adapter.n_layers, adapter=adapter)


def _find_plain(name: str | Path) -> Model:
    name, folder = str(name), Path(name).expanduser()
    if not folder.is_dir():
        if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name):
            raise _unloadable(name, "there is no such folder")
        try:
            folder = _download(name)
        except Exception as error:  # The hub's errors are those of its HTTP client too.
            if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
                raise DiachronyError(
                    f"The model {name!r} is gated. Accept its terms at https://huggingface.co/{name}, and log in "
                    "with: hf auth login"
                ) from error
            status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
            reason = "Hugging Face has no public model of that name" if status in (401, 403, 404) else error
            raise _unloadable(name, reason) from error
    weights = _files(folder, _WEIGHTS[:1]) or _files(folder, _WEIGHTS[1:])
    if not weights:
        raise _unloadable(name, "it has no model.safetensors or pytorch_model.bin")
    try:
        config = json.loads((folder / "config.json").read_bytes())
        n_layers = next(
            config[each]
            for each in ("num_hidden_layers", "n_layers", "n_layer", "num_layers", "encoder_layers")
            if each in config
        )
        width = next(config[each] for each in ("hidden_size", "dim", "n_embd", "d_model") if each in config)
    except OSError, ValueError, StopIteration:
        raise _unloadable(name, "it has no config.json that describes a text encoder") from None
    files = [*weights, *(path for path in _files(folder, _COMPANIONS) if path.name != "run.json")]
    is_bert = are_readable(config, weights)
    if not is_bert:
        require_torch(f"The model {name!r}")
    return Model(name, folder.resolve(), _identity(_stamps(files)), n_layers, width, is_bert)


def _stamps(files: list[Path]) -> tuple[tuple[Path, int, int], ...]:
    return tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in files)


@cache
def _identity(files: tuple[tuple[Path, int, int], ...]) -> str:
    return key_of_files([path for path, _, _ in files])


def choose_layers(model: Model, layers: str | int) -> tuple[int, ...]:
    """Layers counted from 1, as `last4`, `8`, `9-12` or `1,12`. 0 is the input embeddings."""
    text = str(layers).lower().replace(" ", "")
    if model.knows_senses:
        if not text.startswith("last") and text != str(model.n_layers):
            raise DiachronyError(f"{model.name} is trained for its last layer alone. Leave out --layers.")
        return (model.n_layers,)
    if last := re.fullmatch(r"last([1-9]\d?)?", text):
        return tuple(range(max(1, model.n_layers + 1 - int(last[1] or 1)), model.n_layers + 1))
    spans = [re.fullmatch(r"(\d{1,3})(?:(?:-|\.\.)(\d{1,3}))?", part) for part in text.split(",")]
    chosen = {layer for span in spans if span for layer in range(int(span[1]), int(span[2] or span[1]) + 1)}
    if not all(spans) or not chosen or max(chosen) > model.n_layers:
        raise DiachronyError(
            f"--layers {layers!r} does not name layers of {model.name}, which has {model.n_layers}. "
            f"Write last4, {model.n_layers} or 1-{model.n_layers}."
        )
    return tuple(sorted(chosen))


@contextmanager
def naming_failures(model: Model) -> Iterator[None]:
    try:
        yield
    except DiachronyError:
        raise
    except Exception as error:  # Each file format fails in its own way.
        raise _unloadable(model.name, error) from error


@contextmanager
def loading(model: Model) -> Iterator[dict[str, Any]]:
    """Options for `from_pretrained`, with its chatter silenced and its failures named."""
    # Else it remarks on import that PyTorch is missing.
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with naming_failures(model):
        yield {"local_files_only": True, "trust_remote_code": False}


def load_tokenizer(model: Model) -> Any:
    with loading(model) as options:
        tokenizer = AutoTokenizer.from_pretrained(model.folder, **options)
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise _unloadable(model.name, "it has no tokenizer that gives character offsets")
    return tokenizer


def require_torch(user: str) -> None:
    if find_spec("torch") is None:
        raise DiachronyError(f'{user} needs PyTorch. In your clone of Diachrony, run: pip install ".[torch]"')


def best_device() -> str:
    # Importing PyTorch takes seconds, so it is asked only where there may be a GPU.
    may_have_gpu = sys.platform == "darwin" or shutil.which("nvidia-smi") or shutil.which("rocm-smi")
    if not may_have_gpu or find_spec("torch") is None:
        return "cpu"
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
