"""Find a spaCy pipeline: a folder, an installed package, or a copy fetched once from conda-forge."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any
lazy import asyncio

lazy import spacy
lazy from rattler import Client, Gateway
lazy from rattler.package_streaming import download_and_extract
lazy from thinc.api import use_ops

from diachrony.corpus.store.files import atomically, cache_folder, key_of_files
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.progress import say

_SPACY_SERIES = "3.8"
# Pipelines are given our own tokens, and the Chinese one's tokenizer would need another package.
_NO_TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}


def _fetched(name: str) -> Path:
    return cache_folder() / "pipelines" / f"{name}-{_SPACY_SERIES}"


def is_at_hand(name: str) -> bool:
    """Whether a pipeline of this name is installed or was fetched before."""
    return find_spec(name) is not None or _fetched(name).is_dir()


def locate(name: str) -> Path:
    """The folder that holds the pipeline's `config.cfg`."""
    if Path(name).is_dir():
        root = Path(name).resolve()
    elif not re.fullmatch(r"\w+", name):
        raise DiachronyError(f"--pipeline {name!r} is neither a folder nor the name of a spaCy pipeline.")
    elif (installed := find_spec(name)) and installed.origin:
        root = Path(installed.origin).parent
    else:
        root = _fetched(name)
        if not root.is_dir():
            say(f"Fetching the spaCy pipeline {name}, once.")
            # In its own thread, because a notebook already runs an event loop in this one.
            with ThreadPoolExecutor(1) as thread, atomically(root) as temporary:
                thread.submit(asyncio.run, _fetch(name, temporary)).result()
    config = min(root.rglob("config.cfg"), key=lambda path: len(path.parts), default=None)
    if config is None:
        raise DiachronyError(f"{root} holds no spaCy pipeline: it has no config.cfg.")
    return config.parent


async def _fetch(name: str, folder: Path) -> None:
    fix = "Install a spaCy pipeline and name it, or its folder, with --pipeline."
    try:
        wanted = f"spacy-model-{name.lower()} {_SPACY_SERIES}.*"
        records = (await Gateway().query(["conda-forge"], ["noarch"], [wanted], recursive=False))[0]
        if records:
            newest = max(records, key=lambda record: (record.version, record.build_number))
            await download_and_extract(Client(), newest.url, folder, newest.sha256)
    except Exception as error:  # rattler's errors share no base class.
        raise DiachronyError(f"The spaCy pipeline {name} could not be fetched: {error}. {fix}") from error
    if not records:
        raise TooLittleData(f"Lemmas and tags need a spaCy pipeline, and conda-forge has none named {name}. {fix}")


@cache
def identity(folder: Path) -> str:
    """A key for the pipeline's settings and weights."""
    return key_of_files(sorted(path for path in folder.rglob("*") if path.is_file()))


def identity_at_hand(name: str) -> str | None:
    """That of a pipeline which needs no fetching."""
    return identity(locate(name)) if Path(name).is_dir() or (name.isidentifier() and is_at_hand(name)) else None


@cache
def load(folder: Path, exclude: tuple[str, ...]) -> Any:
    try:
        # NumPy's matrix product is several times as fast as the one that spaCy brings.
        with use_ops("numpy", use_blis=False):
            return spacy.load(folder, exclude=[*exclude, "tokenizer"], config=_NO_TOKENIZER)
    except (OSError, ValueError, ImportError) as error:
        raise DiachronyError(f"The spaCy pipeline in {folder} cannot be loaded: {error}") from error
