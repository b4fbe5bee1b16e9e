"""The reader's examples, loss and scores. crates/read builds the same sequences and decodes the same outputs."""

import math
import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from training import tagging
from training.fit import batches
from training.marks import KINDS, Message
from training.network import Network
from training.tagging import CLOSING, IN_PART, LINK, OPENS, OPENS_PART, OPENS_WITH_PART, OUTSIDE, SHARED
from training.tokens import LONGEST, SEPARATOR, START, Sequence, Splitter, Token

#: How many outputs a token has for its tag, and for its statement's kind, weight and leaning.
OUTPUTS = [tagging.COUNT, len(KINDS), 4, 2]
IGNORED = -1
#: Every token is a lesson, so smaller batches than the judge's will do.
BATCH_TOKENS = 400
#: A token that starts a line has the next segment.
CONTEXT, USER, ASSISTANT = 0, 2, 4
#: Only a message this short is shown the end of the one before.
SHORT_MESSAGE, CONTEXT_TOKENS = 32, 20


@dataclass(frozen=True)
class Reading:
    sequence: Sequence
    tags: list[int]
    #: Each statement's own tokens, and its kind, weight and leaning.
    labels: list[tuple[list[int], list[int]]]


def add_head(network: Network) -> None:
    network.add("pooler.weight", torch.eye(network.width))
    network.add("pooler.bias", torch.zeros(network.width))
    network.add("output.weight", torch.zeros(sum(OUTPUTS), network.width))
    network.add("output.bias", torch.zeros(sum(OUTPUTS)))


def _within(tokens: list[Token], span: tuple[int, int]) -> list[int]:
    return [
        at for at, token in enumerate(tokens) if span[0] < max(token.end, token.start + 1) and token.start < span[1]
    ]


def _tags(message: Message, tokens: list[Token]) -> list[int]:
    tags = [OUTSIDE] * len(tokens)
    for mark in message.marks:
        whole = _within(tokens, mark.span)
        # Whether the full stop is inside a mark is the writer's habit, and not worth learning.
        while len(whole) > 1 and not message.text[tokens[whole[-1]].start : tokens[whole[-1]].end].strip(
            ".,!?。！、，"
        ):
            whole.pop()
        parts = [part for part in ([at for at in _within(tokens, span) if at in whole] for span in mark.parts) if part]
        for at in whole:
            tags[at] = SHARED if not parts or at < parts[0][0] else LINK if at < parts[-1][0] else CLOSING
        for part in parts:
            for at in part:
                tags[at] = OPENS_PART if at == part[0] else IN_PART
        if whole:
            tags[whole[0]] = OPENS if tags[whole[0]] == SHARED else OPENS_WITH_PART
    return tags


def reading(message: Message, split: Splitter, lower: bool = False) -> Reading:
    text = message.text.lower() if lower and len(message.text.lower()) == len(message.text) else message.text
    tokens = split(text)[: LONGEST - 2]
    before = [token.id for token in split(message.before)][-CONTEXT_TOKENS:] if len(tokens) <= SHORT_MESSAGE else []
    opening = [START, *before, *([SEPARATOR] if before else [])]
    voice, segments, end = ASSISTANT if message.by_assistant else USER, [CONTEXT] * len(opening), 0
    for token in tokens:
        segments.append(voice + ("\n" in text[end : token.start]))
        end = token.end
    sequence = Sequence([*opening, *(token.id for token in tokens), SEPARATOR], [*segments, CONTEXT])
    labels = []
    for statement in message.statements:
        label, own = statement.label, [len(opening) + at for at in _within(tokens, statement.own)]
        labels += [(own, [KINDS.index(label.kind), label.weight, int(label.leans)])] if own else []
    return Reading(sequence, [IGNORED] * len(opening) + _tags(message, tokens) + [IGNORED], labels)


def readings(messages: Iterable[Message], split: Splitter, chance: random.Random) -> list[Reading]:
    made = (reading(message, split, lower=chance.random() < 0.1) for message in messages)
    # A mark that ends inside a token can leave tags that no statement has.
    return [each for each in made if tagging.is_valid([max(tag, OUTSIDE) for tag in each.tags])]


def _outcome(network: Network, batch: list[Reading]) -> tuple[Tensor, list[tuple[Tensor, Tensor]]]:
    """The surprise of each message's tags, and the logits and right answers of each sort of label."""
    outputs = network.head(network([example.sequence for example in batch], first_only=False))
    length = outputs.shape[1]
    tags = torch.tensor([each.tags + [IGNORED] * (length - len(each.tags)) for each in batch])
    labels = [(row, *label) for row, each in enumerate(batch) for label in each.labels]
    means = torch.zeros(len(labels), len(batch) * length)
    for at, (row, own, _) in enumerate(labels):
        means[at, [row * length + token for token in own]] = 1 / len(own)
    answers = torch.tensor([answer for _, _, answer in labels], dtype=torch.long).view(-1, 3)
    pooled = (means @ outputs.flatten(0, 1)).split(OUTPUTS, -1)[1:]
    return tagging.surprise(outputs[..., : tagging.COUNT], tags), list(zip(pooled, answers.unbind(-1), strict=True))


def loss(network: Network, batch: list[Reading]) -> Tensor:
    surprise, labels = _outcome(network, batch)
    total = surprise.sum() + sum(functional.cross_entropy(*label, reduction="sum") for label in labels)
    return total / len(batch) ** 0.5 / 4


@torch.no_grad()
def report(network: Network, examples: list[Reading]) -> str:
    counts: Counter[str] = Counter()
    for batch in batches(examples):
        surprise, labels = _outcome(network, batch)
        counts["sure"] += int((surprise < math.log(2)).sum())
        counts["statements"] += len(labels[0][1])
        for name, (logits, answers) in zip(("kind", "weight", "leaning"), labels, strict=True):
            counts[name] += int((logits.argmax(-1) == answers).sum())
    rates = [f"{name} {counts[name] / counts['statements']:.1%}" for name in ("kind", "weight", "leaning")]
    return f"{len(examples)} messages, {counts['sure'] / len(examples):.1%} surely exact; right: {', '.join(rates)}"
