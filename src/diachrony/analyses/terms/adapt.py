"""Adapt an encoder to a corpus by masked language modelling (Devlin et al. 2019)."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import torch
from safetensors.torch import load_file, load_model, save_file, save_model
lazy from transformers import AutoModelForMaskedLM

from diachrony.analyses.terms.encoding import models
from diachrony.analyses.terms.encoding.models import Model
from diachrony.analyses.terms.encoding.torch_network import length_limit
from diachrony.analyses.terms.masking import chunk_documents
from diachrony.analysis import Analysis, Tables, at_least, generator
from diachrony.corpus import executor
from diachrony.corpus.corpus import Corpus
from diachrony.corpus.search.query import never_occurs, search
from diachrony.corpus.store.files import is_free, key, locked, remove, write_json, writing
from diachrony.corpus.store.integrity import is_sealed, sealed
from diachrony.corpus.words.languages import default_encoder
from diachrony.errors import DiachronyError, TooLittleData
from diachrony.progress import duration, say, track

RECORD = "adaptation.json"
_SECONDS_BETWEEN_CHECKPOINTS = 300
_MOST_VALIDATION_TOKENS = 100_000
_LOSSES = {
    "model": pl.String,
    "epoch": pl.Int64,
    "training_loss": pl.Float64,
    "validation_loss": pl.Float64,
    "loss_per_character": pl.Float64,
}


@dataclass(frozen=True)
class Settings:
    term: str | None
    epochs: int
    batch_size: int
    chunk: int
    rate: float
    weight_decay: float
    masking: float
    held_out: float
    seed: int

    def __post_init__(self) -> None:
        at_least(0, epochs=self.epochs, rate=self.rate, weight_decay=self.weight_decay)
        at_least(1, batch_size=self.batch_size)
        at_least(8, chunk=self.chunk)
        for name in ("masking", "held_out"):
            if not 0 < getattr(self, name) < 1:
                raise DiachronyError(f"--{name.replace('_', '-')} must be a share between 0 and 1, such as 0.1.")


@dataclass(frozen=True, kw_only=True)
class AdaptationAnalysis(Analysis[Settings]):
    """`models` has the folder of each base model's adaptation, and `model_identity` that base model's key."""

    models: dict[str, str]
    model_identity: dict[str, str]
    n_training_documents: int
    n_held_out_documents: int


def adapt(corpus: Corpus, names: Sequence[str], out: Path, settings: Settings) -> AdaptationAnalysis:
    """Train each base model on the same documents. One model fills `out`, and several get a folder each in it."""
    if settings.term:
        held = search(corpus, settings.term).counts > 0
        if not held.any():
            raise TooLittleData(never_occurs(corpus, settings.term))
        corpus = corpus.subset(held)
    if len(corpus) < 2:
        raise TooLittleData("Adaptation needs at least 2 documents, because whole documents are held out.")
    order = generator(settings.seed).permutation(len(corpus))
    wanted = min(settings.held_out * corpus.n_tokens, _MOST_VALIDATION_TOKENS)
    n_held = int(np.clip(np.searchsorted(np.cumsum(corpus.sizes[order]), wanted) + 1, 1, len(corpus) - 1))
    held_out = np.isin(np.arange(len(corpus)), order[:n_held])
    bases = [models.find_model(name) for name in dict.fromkeys(names or [default_encoder(corpus.language)])]
    folders = (
        [out] if len(bases) == 1 else [out / f"{number}-{Path(base.name).name}" for number, base in enumerate(bases, 1)]
    )
    runs = [_Run(base, folder, corpus, held_out, settings) for base, folder in zip(bases, folders, strict=True)]
    losses = pl.DataFrame([row for run in runs for row in run.finish()], schema=_LOSSES)
    return AdaptationAnalysis(
        settings=settings,
        tables=Tables(losses=losses, held_out=corpus.documents.filter(held_out).select("id")),
        models={base.name: str(folder) for base, folder in zip(bases, folders, strict=True)},
        model_identity={base.name: base.identity for base in bases},
        n_training_documents=len(corpus) - n_held,
        n_held_out_documents=n_held,
    )


class _Run:
    """The training of one model in one folder. It goes on from that folder's checkpoint if there is one."""

    def __init__(self, base: Model, folder: Path, corpus: Corpus, held_out: np.ndarray, settings: Settings) -> None:
        self.base, self.folder, self.corpus, self.held_out, self.settings = base, folder, corpus, held_out, settings
        self.record: dict[str, Any] = {"key": key(base.identity, corpus.identity, asdict(settings)), "base": base.name}
        self.record.update(finished=False, step=0, summed_loss=0.0, losses=[])
        if (folder / RECORD).is_file():
            if _read_record(folder)["key"] != self.record["key"]:
                raise DiachronyError(
                    f"{folder} holds a model adapted with other settings or texts. Choose another --out."
                )
        elif not is_free(folder):
            raise DiachronyError(f"{folder} exists and is not an adapted model. Choose a new or empty folder.")

    def finish(self) -> list[dict[str, Any]]:
        with locked(self.folder):
            if (self.folder / RECORD).is_file():
                self.record = _read_record(self.folder)
            if not self.record["finished"]:
                self._prepare()
                write_json(self.folder / RECORD, self.record)
                with _repeatable():
                    self._train()
                with writing(self.folder):
                    self.network.save_pretrained(self.folder)
                    self.tokenizer.save_pretrained(self.folder)
                write_json(self.folder / RECORD, {**self.record, "finished": True})
            for checkpoint in self.folder.glob("checkpoint-*"):
                remove(checkpoint)
        return list(self.record["losses"])

    def _prepare(self) -> None:
        settings, self.device = self.settings, models.best_device()
        torch.set_num_threads(executor.n_workers())
        torch.manual_seed(settings.seed)
        self.tokenizer = models.load_tokenizer(self.base)
        with models.loading(self.base) as options:
            self.network = AutoModelForMaskedLM.from_pretrained(self.base.folder, dtype=torch.float32, **options).to(
                self.device
            )
        length = min(settings.chunk, length_limit(self.network))
        self.training, self.validation = (
            chunk_documents(self.corpus.subset(side), self.tokenizer, length, settings.masking, settings.seed)
            for side in (~self.held_out, self.held_out)
        )
        weights = list(self.network.parameters())
        groups = [
            {"params": [each for each in weights if each.ndim > 1], "weight_decay": settings.weight_decay},
            {"params": [each for each in weights if each.ndim <= 1], "weight_decay": 0.0},
        ]
        self.optimiser = torch.optim.AdamW(groups, lr=settings.rate, fused=self.device != "mps")
        self.half = _half_precision(self.device)
        self.scaler = torch.amp.GradScaler(self.device, enabled=self.half == torch.float16)
        newest = max(self.folder.glob("checkpoint-*"), default=None)
        if newest and is_sealed(newest, "Training from the start."):
            self._restore(newest)

    def _loss(self, ids: np.ndarray, attention: np.ndarray, labels: np.ndarray) -> torch.Tensor:
        """The summed loss. The vocabulary is scored at the masked places only, which saves much of the work."""
        inputs, mask, answers = (torch.from_numpy(each).long().to(self.device) for each in (ids, attention, labels))
        scored = answers >= 0
        hook = self.network.get_output_embeddings().register_forward_pre_hook(lambda _, given: (given[0][scored],))
        try:
            with torch.autocast(self.device, self.half, enabled=self.half is not None):
                logits = self.network(input_ids=inputs, attention_mask=mask).logits
        finally:
            hook.remove()
        logits = logits if logits.ndim == 2 else logits[scored]
        return torch.nn.functional.cross_entropy(logits.float(), answers[scored], reduction="sum")

    @torch.no_grad()
    def _validate(self, epoch: int, training_loss: float | None) -> None:
        self.network.eval()
        chunks, size = self.validation, self.settings.batch_size
        batches = [np.arange(first, min(first + size, len(chunks))) for first in range(0, len(chunks), size)]
        total = sum(
            float(self._loss(*chunks.with_fixed_masks(rows))) for rows in track(batches, "Validating", len(batches))
        )
        row = {"model": self.base.name, "epoch": epoch, "training_loss": training_loss}
        row.update(
            validation_loss=total / max(chunks.n_fixed, 1), loss_per_character=total / max(chunks.fixed_characters, 1)
        )
        self.record["losses"].append(row)
        say(
            f"{self.base.name}: validation loss {row['validation_loss']:.3f} "
            + (f"after epoch {epoch}" if epoch else "before training")
        )

    def _train(self) -> None:
        per_epoch = math.ceil(len(self.training) / self.settings.batch_size)
        total, saved = per_epoch * self.settings.epochs, time.monotonic()
        if not self.record["losses"]:
            self._estimate(total)
            self._validate(0, None)
        for step, rows in track(self._batches(per_epoch), "Training steps", total - self.record["step"]):
            self._step(step, rows, total)
            ends_epoch = (step + 1) % per_epoch == 0
            if ends_epoch:
                self._validate((step + 1) // per_epoch, self.record["summed_loss"] / per_epoch)
                self.record["summed_loss"] = 0.0
            if step + 1 < total and (ends_epoch or time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS):
                self._checkpoint()
                saved = time.monotonic()

    def _estimate(self, steps: int) -> None:
        """Time a step that changes no weight."""
        batch = self.training.with_random_masks(
            np.arange(min(self.settings.batch_size, len(self.training))), generator(0)
        )
        self.network.train()
        for _ in range(2 if steps else 0):
            started = time.monotonic()
            self._loss(*batch).backward()
            self.optimiser.zero_grad()
            seconds = time.monotonic() - started
        if steps:
            validating = (self.settings.epochs + 1) * len(self.validation) / self.settings.batch_size / 3
            say(
                f"{self.base.name}: {steps:,} steps on {self.device} will take "
                f"{duration(seconds * (steps + validating))}. If stopped, the same command resumes."
            )

    def _batches(self, per_epoch: int) -> Iterator[tuple[int, np.ndarray]]:
        size = self.settings.batch_size
        for epoch in range(self.record["step"] // per_epoch, self.settings.epochs):
            order = generator(self.settings.seed, 1, epoch).permutation(len(self.training))
            for step in range(max(self.record["step"], epoch * per_epoch), (epoch + 1) * per_epoch):
                yield step, order[step % per_epoch * size :][:size]

    def _step(self, step: int, rows: np.ndarray, total: int) -> None:
        """Masks and dropout are seeded by the step, so that a resumed run equals an unbroken one."""
        random = generator(self.settings.seed, 2, step)
        torch.manual_seed(int(random.integers(2**62)))
        batch = self.training.with_random_masks(rows, random)
        self.network.train()
        for group in self.optimiser.param_groups:
            group["lr"] = self.settings.rate * (1 - step / total)
        loss = self._loss(*batch) / max(int((batch[2] >= 0).sum()), 1)
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimiser)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        self.optimiser.zero_grad()
        self.record.update(step=step + 1, summed_loss=self.record["summed_loss"] + loss.item())

    def _checkpoint(self) -> None:
        older = list(self.folder.glob("checkpoint-*"))
        states = self.optimiser.state_dict()["state"]
        with sealed(self.folder / f"checkpoint-{self.record['step']:09}") as folder:
            save_model(self.network, str(folder / "weights.safetensors"))
            save_file(
                {f"{number}.{name}": value for number, state in states.items() for name, value in state.items()},
                folder / "optimiser.safetensors",
            )
            write_json(folder / RECORD, self.record)
        for path in older:
            remove(path)

    def _restore(self, folder: Path) -> None:
        load_model(self.network, folder / "weights.safetensors", device=self.device)
        states: dict[int, dict[str, Any]] = {}
        for name, value in load_file(folder / "optimiser.safetensors").items():
            states.setdefault(int(name.split(".")[0]), {})[name.split(".")[1]] = value
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": states})
        self.record = _read_record(folder)
        say(f"{self.base.name}: resuming after step {self.record['step']:,}.")


@contextmanager
def _repeatable() -> Iterator[None]:
    """Left to itself, a GPU adds up gradients in no fixed order, and one seed gives other weights each time."""
    before = torch.are_deterministic_algorithms_enabled()
    torch.use_deterministic_algorithms(before or torch.cuda.is_available())
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before)


def _read_record(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / RECORD).read_bytes()))
    except ValueError:
        raise DiachronyError(
            f"{folder / RECORD} is damaged. Restore it from a copy, or choose another --out."
        ) from None


def _half_precision(device: str) -> Any:
    if device == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported() else torch.float16
    return torch.float16 if device == "mps" else None
