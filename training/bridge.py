"""The head that carries the multilingual embedder's vectors into the English one's space."""

import random
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from training import corpus
from training.embedders import embedders
from training.stored_form import stored_form

SENTENCES, BATCH = 9000, 128
STEPS, RATE, RIDGE = 1500, 3e-4, 0.3
#: What a question's finding its own fact counts for, against a vector's lying where the English model would put it.
FINDING, SHARPNESS = 0.3, 15.0


def english_sentences(chance: random.Random) -> list[str]:
    groups = list(corpus.groups(["[!x]*"]))
    messages = [message for group in groups for message in (group.first, group.later[0][1])]
    messages += [message for chat in corpus.chats(["[!x]*"]) for message in chat]
    statements = [message.words(each) for message in messages for each in message.statements]
    statements = [stored_form(each, chance) if chance.random() < 0.2 else each for each in statements]
    questions = [last for message in messages if (last := message.text.rpartition(". ")[2]).endswith("?")]
    return chance.sample(statements, SENTENCES * 3 // 4) + chance.sample(questions, SENTENCES // 4)


def carry(head: dict[str, Tensor], vectors: Tensor) -> Tensor:
    pooled = functional.linear(vectors, head["pooler.weight"], head["pooler.bias"]).tanh()
    return functional.normalize(functional.linear(pooled, head["output.weight"], head["output.bias"]), dim=-1)


def fit(sources: Tensor, targets: Tensor, own: Tensor, english: Tensor) -> dict[str, Tensor]:
    """`own` holds the multilingual vectors of facts and their questions, and `english` those of their translations."""
    width = sources.shape[1]
    sources, targets = torch.cat([sources, *own, *own]), torch.cat([targets, *english, *english])
    pooled = functional.pad(sources.tanh(), (0, 1), value=1.0)
    solved = torch.linalg.solve(pooled.T @ pooled + RIDGE * torch.eye(width + 1), pooled.T @ targets).T
    starts = [torch.eye(width), torch.zeros(width), solved[:, :-1], solved[:, -1]]
    names = ["pooler.weight", "pooler.bias", "output.weight", "output.bias"]
    head = {name: start.clone().contiguous().requires_grad_() for name, start in zip(names, starts, strict=True)}
    optimiser = torch.optim.Adam(head.values(), lr=RATE)
    for _ in range(STEPS):
        rows, pairs = torch.randint(len(sources), [512]), torch.randperm(own.shape[1])[:BATCH]
        carried = carry(head, sources[rows])
        loss = 1 - (carried * targets[rows]).sum(-1).mean()
        # Unrelated texts must stay as far apart as they are in English, or their scores would mean less.
        loss += 10 * functional.mse_loss(carried @ carried.T, targets[rows] @ targets[rows].T)
        facts, questions = carry(head, own[:, pairs])
        for asked, told in [(questions, facts), (english[1, pairs], facts), (questions, english[0, pairs])]:
            loss += FINDING * functional.cross_entropy(SHARPNESS * asked @ told.T, torch.arange(len(pairs))) / 3
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return head


def train(bases: Path, seed: int, target: Path) -> None:
    torch.manual_seed(seed)
    sentences, columns = english_sentences(random.Random(seed)), corpus.questions()
    teacher, pupil = embedders(bases)
    own, english = torch.stack([*map(pupil, columns[:2])]), torch.stack([*map(teacher, columns[2:])])
    head = fit(pupil(sentences), teacher(sentences), own, english)
    save_file({name: tensor.detach().half() for name, tensor in head.items()}, target)
