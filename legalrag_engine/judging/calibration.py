"""The weights and threshold that turn a judge's measurements into a verdict, and their file."""

import os
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from legalrag_engine.errors import InputError

FORMAT = "legalrag-calibration/1"
SHIPPED = Path(__file__).parent / "calibrations"


class Key(msgspec.Struct, frozen=True):
    """A calibration holds only for the judge, model and prompt that it was fitted to."""

    judge: str
    model: str
    prompt: str

    @property
    def filename(self) -> str:
        return f"{self.judge}-{sha256(msgspec.json.encode(self)).hexdigest()[:12]}.safetensors"


def shipped_for_drafts(key: Key, writer: str) -> Path:
    """A model is known by the last part of its name, so that a copy in a folder is too."""
    return SHIPPED / Path(writer).name / key.filename


class Calibration(msgspec.Struct, frozen=True):
    key: Key
    weights: dict[str, float]
    bias: float = 0.0
    threshold: float = 0.0
    fitted: bool = False
    for_drafts: "Calibration | None" = None  # fitted to the served model's own sentences

    def score(self, features: Mapping[str, float]) -> float:
        """The log-odds that the sentence is supported."""
        return self.bias + sum(weight * features[name] for name, weight in self.weights.items())

    def save(self, path: Path) -> None:
        tensors = {"weights": list(self.weights.values()), "bias": [self.bias], "threshold": [self.threshold]}
        metadata = {"format": FORMAT, "features": " ".join(self.weights), **msgspec.structs.asdict(self.key)}
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        partial.write_bytes(
            save({name: np.array(values, np.float64) for name, values in tensors.items()}, metadata)
        )
        partial.replace(path)

    @classmethod
    def read(cls, path: Path) -> "Calibration":
        try:
            with safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
                if metadata.get("format") != FORMAT:
                    raise InputError(f"{path} is not a calibration in the format {FORMAT}")
                weights, (bias,), (threshold,) = (
                    file.get_tensor(n).tolist() for n in ("weights", "bias", "threshold")
                )
            key = Key(metadata["judge"], metadata["model"], metadata["prompt"])
            named = dict(zip(metadata["features"].split(), weights, strict=True))
        except InputError:
            raise
        except (SafetensorError, OSError, KeyError, ValueError) as error:
            raise InputError(f"cannot read the calibration {path}: {error}") from None
        if not np.isfinite([*weights, bias, threshold]).all():
            raise InputError(f"the calibration {path} holds a value that is not a number")
        return cls(key, named, bias, threshold, fitted=True)


class Calibrations:
    """The user's calibrations, from a file or a folder of them, over the ones that ship."""

    def __init__(self, path: str | os.PathLike[str] | None = None, writer: str = "") -> None:
        self._writer = writer
        given = Path(path) if path else None
        paths = [] if given is None else sorted(given.glob("*.safetensors")) if given.is_dir() else [given]
        if given and not paths:
            raise InputError(f"{given} holds no calibration")
        self._given = [Calibration.read(path) for path in paths]

    def find(self, unfitted: Calibration) -> Calibration:
        key = unfitted.key
        same_judge = [calibration for calibration in self._given if calibration.key.judge == key.judge]
        for calibration in same_judge:
            if calibration.key == key:
                if unknown := calibration.weights.keys() - unfitted.weights.keys():
                    raise InputError(f"the calibration of {key.judge} weighs an unknown {min(unknown)!r}")
                return calibration
        if same_judge:
            other = same_judge[0].key
            fitted_to = other.model if other.model != key.model else "another prompt"
            raise InputError(
                f"the calibration of {key.judge} is for {fitted_to}, and does not hold for {key.model}"
            )
        shipped, for_drafts = SHIPPED / key.filename, shipped_for_drafts(key, self._writer)
        if not shipped.exists():
            return unfitted
        found = Calibration.read(shipped)
        return msgspec.structs.replace(
            found,
            weights=dict.fromkeys(unfitted.weights, 0.0) | found.weights,  # so that users can fit them all
            for_drafts=Calibration.read(for_drafts) if self._writer and for_drafts.exists() else None,
        )
