"""Adapters for word sense: small changes to a base model's weights, and a projection. `training/` makes them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

_SHIPPED = Path(__file__).parent / "adapters"


@dataclass(frozen=True)
class Adapter:
    """It uses the first `n_layers` of the model `base`. Two usages with a cosine above `cut` have one sense."""

    path: Path
    base: str
    n_layers: int
    cut: float

    @classmethod
    def named(cls, name: str) -> Adapter | None:
        """One that comes with Diachrony, or the one in a file. None if the name is that of no adapter."""
        shipped = {path.stem: path for path in _SHIPPED.glob("*.safetensors")}
        path = shipped.get(name, Path(name).expanduser())
        if path.suffix != ".safetensors":
            return None
        with safe_open(path, "numpy") as file:
            about = file.metadata() or {}
        return cls(path, about["base"], int(about["layers"]), float(about["cut"]))

    def changes(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each changed linear layer, two factors whose product is added to its weights."""
        arrays = {name: array.astype(np.float32) for name, array in load_file(self.path).items()}
        names = [name.removesuffix(".up") for name in arrays if name.endswith(".up")]
        return {name: (arrays[f"{name}.up"], arrays[f"{name}.down"]) for name in names}

    def projection(self) -> tuple[np.ndarray, np.ndarray]:
        """A usage's vector is the network's, times the first, plus the second."""
        with safe_open(self.path, "numpy") as file:
            return file.get_tensor("projection").astype(np.float32), file.get_tensor("offset").astype(np.float32)


def default_adapter(language: str) -> str:
    return "senses-english" if language == "en" else "senses-multilingual"
