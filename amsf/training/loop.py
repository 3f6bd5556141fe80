"""The one optimisation loop: seeded, with progress, and resumable after a kill.

A step's randomness depends only on the seed, the phase and the step's number, so the weights and
the optimizer's state are all that a resumed run needs to end as an unbroken one would.
"""

import random
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load, save
from torch import Tensor

from amsf.checkpoint.weights import load_weights, save_weights
from amsf.devices import half_precision, mixed_precision
from amsf.errors import AMSFError
from amsf.files import write_whole
from amsf.progress import Report
from amsf.training.team import Team

Step = TypeVar("Step", bound=Sequence)
Losses = dict[str, Tensor]  # "loss" is minimised; the rest is only shown

SAVE_EVERY_SECONDS = 30.0
# A snapshot holds each weight and its two moments. Past this many weights (120 MB), saves are spaced in proportion.
_WEIGHTS_AN_INTERVAL = 10_000_000
_WARMUP_STEPS = 20


@dataclass(frozen=True)
class Phase:
    name: str
    seed: int
    folder: Path  # where unfinished work is kept
    device: torch.device
    report: Report
    team: Team
    targets: tuple[int, ...]  # the styles that the model learns to write
    twin_of: str = ""  # a phase whose batches and random draws this one repeats

    def rng(self, purpose: str = "") -> random.Random:
        return random.Random(f"{self.seed} {self.twin_of or self.name} {purpose}")

    def optimise(
        self,
        weights: Mapping[str, Tensor],
        steps: Sequence[Step],
        losses: Callable[[Step], Losses],
        learning_rate: float,
    ) -> None:
        """Runs AdamW over `steps`, or whatever is left of them.

        Weights named `NETWORK/...` are clipped apart from the rest, so networks that share a phase do not interact.
        """
        for weight in weights.values():
            weight.requires_grad_(True)
        self.once(weights, lambda: self._run(weights, steps, losses, learning_rate))
        if self.team.leads:
            self._snapshot.unlink(missing_ok=True)
        for weight in weights.values():
            weight.requires_grad_(False).grad = None

    def once(self, weights: Mapping[str, Tensor], compute: Callable[[], None]) -> None:
        """Has `compute` set `weights`, unless an earlier run got that far."""
        finished = self.folder / f"{self.name}.safetensors"
        if not self.team.leaders(finished.exists()):
            compute()
            if self.team.leads:
                save_weights(weights, finished)
            self.team.wait()
        # Later phases build on the weights as stored, in fp16, whether or not this one just ran.
        load_weights(weights, finished)

    @property
    def _snapshot(self) -> Path:
        return self.folder / f"{self.name}.unfinished.safetensors"

    def _run(
        self, weights: Mapping[str, Tensor], steps: Sequence[Step], losses: Callable[[Step], Losses], peak_rate: float
    ) -> None:
        optimizer = torch.optim.AdamW(weights.values(), fused=self.device.type != "mps")
        scaler = torch.GradScaler(enabled=half_precision(self.device, training=True) == torch.float16)
        first = self._restore(weights, optimizer) if self._snapshot.exists() else 0
        warmup = min(_WARMUP_STEPS, 1 + len(steps) // 8)
        networks: dict[str, list[Tensor]] = {}
        for name, weight in weights.items():
            networks.setdefault(name.rpartition("/")[0], []).append(weight)
        size = sum(weight.numel() for weight in weights.values())
        interval, saved_at = SAVE_EVERY_SECONDS * max(1, size / _WEIGHTS_AN_INTERVAL), time.monotonic()
        for index in range(first, len(steps)):
            torch.manual_seed(zlib.crc32(f"{self.seed} {self.twin_of or self.name} {index}".encode()) + self.team.rank)
            optimizer.param_groups[0]["lr"] = peak_rate * min(1, (index + 1) / warmup) * (1 - index / len(steps))
            with mixed_precision(self.device, training=True):
                values = losses(self.team.share(steps[index]))
            optimizer.zero_grad()
            if values["loss"].requires_grad:  # a batch may have nothing to mask
                scaler.scale(values["loss"]).backward()
            if not self.team.average(weights.values(), values["loss"]).isfinite():
                raise AMSFError(f"The {self.name} phase diverged at step {index + 1}. Lower its learning rate.")
            if any(weight.grad is not None for weight in weights.values()):
                scaler.unscale_(optimizer)
                for own in networks.values():
                    torch.nn.utils.clip_grad_norm_(own, 5.0)
                scaler.step(optimizer)
                scaler.update()
            if self.team.leads and time.monotonic() - saved_at >= interval:
                self._save(weights, optimizer, index + 1)
                saved_at = time.monotonic()
            self.report(self.name, index + 1, len(steps), {name: value.item() for name, value in values.items()})

    def _save(self, weights: Mapping[str, Tensor], optimizer: torch.optim.Optimizer, done: int) -> None:
        state = {"done": torch.tensor(done)}
        for index, weight in enumerate(weights.values()):
            state[f"{index}.weight"] = weight
            state |= {f"{index}.{key}": value for key, value in optimizer.state.get(weight, {}).items()}
        write_whole(self._snapshot, save({key: value.detach().cpu().contiguous() for key, value in state.items()}))

    def _restore(self, weights: Mapping[str, Tensor], optimizer: torch.optim.Optimizer) -> int:
        state = load(self._snapshot.read_bytes())  # Windows cannot replace a file that is mapped into memory
        moments = {}
        for index, weight in enumerate(weights.values()):
            weight.data.copy_(state[f"{index}.weight"])
            if f"{index}.step" in state:
                moments[index] = {key: state[f"{index}.{key}"] for key in ("step", "exp_avg", "exp_avg_sq")}
        optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
        return int(state["done"])
