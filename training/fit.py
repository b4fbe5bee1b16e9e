"""The training loop."""

import random
import time
from collections.abc import Callable, Iterator
from collections.abc import Sequence as List
from typing import Protocol, TypeVar

import torch
from torch import Tensor

from training.network import Network
from training.tokens import Sequence

BATCH_TOKENS = 640


class Example(Protocol):
    @property
    def sequence(self) -> Sequence: ...


E = TypeVar("E", bound=Example)


def batches(examples: List[E], tokens: int = BATCH_TOKENS) -> Iterator[list[E]]:
    """Examples of like length go together, so that little is spent on padding."""
    batch: list[E] = []
    for example in sorted(examples, key=lambda example: len(example.sequence.ids)):
        batch.append(example)
        if len(batch) * len(example.sequence.ids) >= tokens:
            yield batch
            batch = []
    if batch:
        yield batch


def fit(
    network: Network,
    epochs: List[list[E]],
    loss: Callable[[Network, list[E]], Tensor],
    rate: float,
    chance: random.Random,
    batch_tokens: int = BATCH_TOKENS,
) -> None:
    steps: list[list[E]] = []
    for examples in epochs:
        epoch = list(batches(chance.sample(examples, len(examples)), batch_tokens))
        steps += chance.sample(epoch, len(epoch))
    parameters = list(network.trained.values())
    optimiser = torch.optim.AdamW(parameters, lr=rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    warm_up = min(50, len(steps) // 10 + 1)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda at: min((at + 1) / warm_up, 1 - at / len(steps)))
    started, recent = time.monotonic(), []
    for step, batch in enumerate(steps, 1):
        value = loss(network, batch)
        optimiser.zero_grad()
        value.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
        recent.append(value.item())
        if step % 50 == 0 or step == len(steps):
            minutes = (time.monotonic() - started) / 60
            print(f"step {step} of {len(steps)}: loss {sum(recent) / len(recent):.3f}, {minutes:.1f} min", flush=True)
            recent = []
