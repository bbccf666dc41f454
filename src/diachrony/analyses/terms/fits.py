"""Clusterings and maps of a term's vectors, kept with the corpus. They take most of a run that encodes nothing."""

import hashlib
from collections.abc import Callable
from importlib import metadata
from typing import Any

import numpy as np
import polars as pl

from diachrony.corpus.store.files import key
from diachrony.corpus.store.integrity import cached_frame
from diachrony.corpus.store.layout import Store
from diachrony.version import __version__


def cached_fit(store: Store, fit: Callable[..., np.ndarray], *arguments: Any) -> np.ndarray:
    """`fit(*arguments)`, which is worked out only once for the same arrays, numbers and state of randomness."""
    name = key(fit.__name__, [_described(each) for each in arguments], __version__, metadata.version("scikit-learn"))
    table = cached_frame(store.layer("fits", f"{name}.parquet"), lambda: pl.DataFrame({"value": fit(*arguments)}))
    return table["value"].to_numpy()


def _described(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.shape, hashlib.sha256(np.ascontiguousarray(argument).data).hexdigest()
    return argument.bit_generator.state if isinstance(argument, np.random.Generator) else argument
