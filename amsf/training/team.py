"""The processes that train together under `torchrun` or `accelerate launch`; usually one.

Each takes a share of every batch, so their number changes neither the steps nor the learning rate. The first leads:
it alone writes, to a folder that all can read.
"""

import os
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather_object, reduce
from torch import Tensor

Value = TypeVar("Value")


class Team:
    def __init__(self, device: torch.device) -> None:
        launched = int(os.environ.get("WORLD_SIZE", "1")) > 1
        self._state = PartialState(cpu=device.type != "cuda") if launched else None
        self.size: int = self._state.num_processes if self._state else 1
        self.rank: int = self._state.process_index if self._state else 0
        self.leads = self.rank == 0
        self.device: torch.device = self._state.device if self._state and device.type == "cuda" else device

    def wait(self) -> None:
        if self._state:
            self._state.wait_for_everyone()

    def leaders(self, value: Value) -> Value:
        """The leader's `value`, so that all take the same branch."""
        return broadcast_object_list([value])[0] if self._state else value

    def gather(self, values: list[Value]) -> list[Value]:
        """Everyone's `values`, joined in order of rank."""
        return gather_object(values) if self._state else values

    def share(self, step: Sequence[Any]) -> Any:
        """This process's part of a batch, or of each batch in a tuple. It is never empty."""
        if isinstance(step, tuple):
            return tuple(map(self.share, step))
        return step[self.rank :: self.size] or step[:1]

    def average(self, weights: Iterable[Tensor], loss: Tensor) -> Tensor:
        """Replaces the gradients by everyone's mean, in one exchange, and returns the mean loss."""
        if not self._state:
            return loss
        weights = list(weights)
        own = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in weights]
        means = reduce(torch.cat([part.flatten() for part in (*own, loss.detach().float())]), "sum") / self.size
        *gradients, mean_loss = means.split([*(weight.numel() for weight in weights), 1])
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.grad = gradient.view_as(weight)
        return mean_loss[0]
