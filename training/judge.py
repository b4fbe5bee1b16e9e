"""The judge's examples, loss and scores. crates/judge builds the same sequences."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from training.corpus import Group, PlainPair
from training.embedders import Embedder
from training.fit import batches
from training.marks import LASTING, Message, Statement
from training.network import Network
from training.stored_form import stored_form
from training.tokens import SEPARATOR, START, Sequence, Splitter

UPDATES, SAME, EXTENDS, UNRELATED = range(4)
#: The relations that count as right.
BY_SIGN = {"+": (UPDATES,), "-": (UNRELATED,), "=": (SAME,), ">": (EXTENDS,)}
BOTH_STAY = (EXTENDS, UNRELATED)
SURROUNDINGS, FOCUS, ASSISTANT_FOCUS, OLDER = range(4)
#: The cosines with a changed fact between which a statement is worth telling from it, and surely not changed too.
BYSTANDER = (0.08, 0.27)
NEARBY_ROWS, ONE_SUBJECT = 25, 0.4
TOKENS_BEFORE, TOKENS_AFTER, LONGEST_STATEMENT = 20, 10, 64


@dataclass(frozen=True)
class Pair:
    sequence: Sequence
    right: tuple[int, ...]


def add_head(network: Network) -> None:
    """Starts from the entailment head: a contradiction updates, and what is entailed is the same."""
    labels = network.config["label2id"]
    rows = [labels[name] for name in ("contradiction", "entailment", "entailment", "neutral")]
    network.add("pooler.weight", network.base["pooler.dense.weight"])
    network.add("pooler.bias", network.base["pooler.dense.bias"])
    network.add("output.weight", network.base["classifier.weight"][rows])
    network.add("output.bias", network.base["classifier.bias"][rows])


class Pairs:
    def __init__(self, split: Splitter, chance: random.Random) -> None:
        self.split, self.chance = split, chance

    def pair(self, older: str, message: Message, newer: Statement, right: tuple[int, ...], reword: bool) -> Pair:
        if reword and self.chance.random() < 0.75:
            older = stored_form(older, self.chance)
        # When the older one arrives late, the newer is known only as it was stored.
        is_marked = bool(message.marks) and not message.by_assistant
        if reword and is_marked and not newer.label.leans and self.chance.random() < 0.1:
            message = Message(stored_form(message.words(newer), self.chance))
            newer = message.whole()
        tokens = self.split(message.text)
        pieces = newer.pieces
        inside = [any(start < token.end and token.start < end for start, end in pieces) for token in tokens]
        first = inside.index(True)
        end = min(len(inside) - inside[::-1].index(True), first + LONGEST_STATEMENT)
        start = max(0, first - TOKENS_BEFORE)
        room = TOKENS_BEFORE - (first - start)
        before = [token.id for token in self.split(message.before)][-room:] if room else []
        ids = [START, *before, *([SEPARATOR] if before else [])]
        segments = [SURROUNDINGS] * len(ids)
        focus = ASSISTANT_FOCUS if message.by_assistant else FOCUS
        for at in range(start, min(len(tokens), end + TOKENS_AFTER)):
            ids.append(tokens[at].id)
            segments.append(focus if inside[at] else SURROUNDINGS)
        rest = [SEPARATOR, *(token.id for token in self.split(older)[:LONGEST_STATEMENT]), SEPARATOR]
        return Pair(Sequence(ids + rest, segments + [OLDER] * len(rest)), right)

    def of_plain(self, plain: Iterable[PlainPair], reword: bool) -> Iterator[Pair]:
        for pair in plain:
            message = Message(pair.newer)
            right = (UPDATES,) if pair.updates else (SAME, *BOTH_STAY)
            yield self.pair(pair.older, message, message.whole(), right, reword)

    def of_group(self, group: Group, reword: bool) -> Iterator[Pair]:
        first = group.first
        facts = _starred(first)
        siblings = [statement for statement in _kept(first) if not statement.label.starred]
        if len(facts) != 1:
            return
        fact = first.words(facts[0])
        rewordings = [later.words(each) for sign, later in group.later if sign == "=" for each in _starred(later)]
        for place, (sign, message) in enumerate(group.later):
            starred = _starred(message)
            others = [statement for statement in _kept(message) if not statement.label.starred]
            for statement in starred:
                is_reworded = sign in "+-" and rewordings and self.chance.random() < 0.3
                yield self.pair(rewordings[0] if is_reworded else fact, message, statement, BY_SIGN[sign], reword)
            if not starred and sign == "-" and self.chance.random() < 0.3:
                yield self.pair(fact, message, message.whole(), BOTH_STAY, reword)
            if starred and siblings and sign == "+" and self.chance.random() < 0.8:
                yield self.pair(first.words(self.chance.choice(siblings)), message, starred[0], BOTH_STAY, reword)
            if others and self.chance.random() < (0.5 if sign == "+" else 0.1):
                yield self.pair(fact, message, self.chance.choice(others), BOTH_STAY, reword)
            # In the other order, a lookalike is still one, and the direct change (which comes first) is changed back.
            if len(starred) == 1 and not starred[0].label.leans and not message.by_assistant:
                is_state = starred[0].label.kind in LASTING and facts[0].label.kind in LASTING
                if sign == "-" and self.chance.random() < 0.2:
                    yield self.pair(message.words(starred[0]), first, facts[0], BOTH_STAY, reword)
                elif sign == "+" and place == 0 and is_state and self.chance.random() < 0.3:
                    yield self.pair(message.words(starred[0]), first, facts[0], (UPDATES,), reword)

    def of_strangers(self, groups: list[Group], count: int, reword: bool) -> Iterator[Pair]:
        """A lookalike against the fact of the group before, which is from the same walk of life but unconnected."""
        for at in self.chance.choices(range(1, len(groups)), k=count):
            other = groups[at - 1].first
            lookalikes = [message for sign, message in groups[at].later if sign == "-" and _starred(message)]
            if lookalikes and _starred(other):
                message = self.chance.choice(lookalikes)
                yield self.pair(other.words(_starred(other)[0]), message, _starred(message)[0], BOTH_STAY, reword)

    def of_bystanders(
        self, groups: list[Group], chats: list[list[Message]], embed: Embedder, count: int, reword: bool
    ) -> Iterator[Pair]:
        """A change against a statement from elsewhere, which is a little like the fact that it changes but not very."""
        groups = [group for group in groups if len(_starred(group.first)) == 1]
        facts = [group.first.words(_starred(group.first)[0]) for group in groups]
        chatted = [message.words(each) for chat in chats for message in chat for each in _kept(message)]
        olders = facts + self.chance.sample(chatted, min(len(chatted), len(facts)))
        vectors = embed(olders)
        cosines = vectors[: len(facts)] @ vectors.T
        for at in self.chance.choices(range(len(groups)), k=count):
            changes = [message for sign, message in groups[at].later if sign == "+" and _starred(message)]
            fitting = ((cosines[at] > BYSTANDER[0]) & (cosines[at] < BYSTANDER[1])).nonzero().flatten().tolist()
            if changes and fitting:
                message, older = self.chance.choice(changes), olders[self.chance.choice(fitting)]
                yield self.pair(older, message, self.chance.choice(_starred(message)), BOTH_STAY, reword)

    def of_plain_facts(self, facts: list[str], english: Tensor, count: int) -> Iterator[Pair]:
        """`english` holds the vectors of the questions that they answer. Facts that stand close are in one language."""
        for at in self.chance.choices(range(len(facts)), k=count):
            near = range(max(0, at - NEARBY_ROWS), min(len(facts), at + NEARBY_ROWS))
            older = self.chance.choice([other for other in near if english[at] @ english[other] < ONE_SUBJECT])
            message = Message(facts[at])
            yield self.pair(facts[older], message, message.whole(), BOTH_STAY, reword=False)

    def of_chat(self, chat: list[Message], reword: bool) -> Iterator[Pair]:
        """Each statement against the few before it, by the same speaker, that share the most words with it."""
        earlier: list[tuple[str, str]] = []
        for message in chat:
            speaker = "U" if message.by_assistant else message.speaker
            for statement in _kept(message):
                words = _content_words(message.words(statement))
                own = [older for who, older in earlier if who == speaker]
                for older in sorted(own, key=lambda older: -len(words & _content_words(older)))[:3]:
                    yield self.pair(older, message, statement, BOTH_STAY, reword)
            earlier += [(speaker, message.words(statement)) for statement in _kept(message)]


def _kept(message: Message) -> list[Statement]:
    return [statement for statement in message.statements if statement.label.kind in "fpei"]


def _starred(message: Message) -> list[Statement]:
    return [statement for statement in message.statements if statement.label.starred]


def _content_words(text: str) -> set[str]:
    return {word[:5] for word in text.lower().split() if len(word) > 3}


def _losses(network: Network, batch: list[Pair]) -> Tensor:
    scores = network.head(network([pair.sequence for pair in batch], first_only=True)[:, 0]).log_softmax(-1)
    wrong = torch.tensor([[relation not in pair.right for relation in range(4)] for pair in batch])
    return -scores.masked_fill(wrong, -1e9).logsumexp(-1)


def loss(network: Network, batch: list[Pair]) -> Tensor:
    return _losses(network, batch).mean()


@torch.no_grad()
def chances(network: Network, pairs: list[Pair]) -> Iterator[tuple[Pair, list[float]]]:
    for batch in batches(pairs):
        scores = network.head(network([pair.sequence for pair in batch], first_only=True)[:, 0])
        yield from zip(batch, scores.softmax(-1).tolist(), strict=True)


def hardest(network: Network, pairs: list[Pair], count: int) -> list[Pair]:
    scored = sorted(chances(network, pairs), key=lambda scored: sum(scored[1][at] for at in scored[0].right))
    return [pair for pair, _ in scored[:count]]


def report(network: Network, pairs: list[Pair]) -> str:
    scored = list(chances(network, pairs))
    changes = [scores[UPDATES] for pair, scores in scored if pair.right == (UPDATES,)]
    lookalikes = [scores[UPDATES] for pair, scores in scored if pair.right == (UNRELATED,)]
    others = [scores[UPDATES] for pair, scores in scored if len(pair.right) > 1]
    lines = [f"{len(changes)} changes, {len(lookalikes)} lookalikes, {len(others)} other pairs; the share above"]
    for threshold in (0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98):
        shares = [sum(at > threshold for at in sort) / max(1, len(sort)) for sort in (changes, lookalikes, others)]
        lines.append(f"  {threshold}: " + "  ".join(f"{share:.1%}" for share in shares))
    return "\n".join(lines)
