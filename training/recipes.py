"""What each model starts from, and what it is shown in which order."""

from dataclasses import dataclass
from typing import Literal

ENGLISH_BASE, MULTILINGUAL_BASE = "nli-deberta-v3-xsmall", "mDeBERTa-v3-base-mnli-xnli"
LARGER_ENGLISH_BASE = "nli-deberta-v3-base"
ENGLISH, OTHERS = ("[!x]*",), ("xx-*",)


@dataclass(frozen=True)
class Stage:
    """One run of the optimiser, over the files that these patterns match in each folder of data/."""

    rate: float
    pairs: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    chats: tuple[str, ...] = ()
    epochs: int = 1
    #: Groups of which only a random share is taken in each epoch.
    sampled_groups: tuple[str, ...] = ()
    share: float = 0.0
    #: The judge takes this many of the chats' pairs: those that it is most wrong about.
    mined: int = 0
    #: If not zero, it picks them from this many, half of which join a message to the fact of another group.
    pool: int = 0
    #: The reader sees this many short messages again, inside one of the frames.
    framed: int = 0
    #: And this many runs of short messages, with no full stops between them.
    unpunctuated: int = 0


@dataclass(frozen=True)
class Recipe:
    task: Literal["reader", "judge"]
    base: str
    layers: int
    frozen_layers: int
    stages: tuple[Stage, ...]


LONG_CHATS = ("assistant-[1-5].*", "coding-[12].*", "friends-[1-7].*")
SHORT_CHATS = ("notes-1.*", "parts-[12].*", "short-[12].*", "traps-[1236].*")
SECOND_CHATS = (*SHORT_CHATS, *LONG_CHATS, "compound-*", "denials-*", "endings-*", "short-3.*", "traps-[45].*")
FIRST_GROUPS = ("business-*", "coding-*", "personal-*", "tastes-*", "texting-*")
PLAIN_GROUPS = (*FIRST_GROUPS, "life-*", "work-*")

RECIPES = {
    "english-reader": Recipe(
        "reader",
        ENGLISH_BASE,
        layers=8,
        frozen_layers=0,
        stages=(
            Stage(2e-3, groups=(*FIRST_GROUPS, "work-*"), chats=(*SHORT_CHATS, "assistant-[12].*", "friends-[1-7].*")),
            Stage(
                1.5e-3,
                groups=("life-*",),
                sampled_groups=(*FIRST_GROUPS, "work-*"),
                share=0.4,
                chats=SECOND_CHATS,
                framed=900,
            ),
            Stage(7e-4, sampled_groups=ENGLISH, share=0.1, chats=SECOND_CHATS, framed=500, unpunctuated=800),
        ),
    ),
    "english-judge": Recipe(
        "judge",
        ENGLISH_BASE,
        layers=12,
        frozen_layers=2,
        stages=(
            Stage(1e-3, pairs=("*.jsonl", "s*.tsv")),
            Stage(1e-3, groups=FIRST_GROUPS, chats=("assistant-[12].*", "friends-[123].*"), mined=400),
            Stage(1e-3, groups=("life-*", "work-*"), chats=LONG_CHATS, mined=800),
            Stage(1e-3, groups=("oblique-*",), sampled_groups=(*FIRST_GROUPS, "life-*", "work-*"), share=0.15),
            Stage(8e-4, pairs=("s*.tsv",), sampled_groups=ENGLISH, share=0.35, chats=LONG_CHATS, mined=1200, pool=4000),
        ),
    ),
    "referee": Recipe(
        "judge",
        LARGER_ENGLISH_BASE,
        layers=12,
        frozen_layers=4,
        stages=(
            Stage(7e-4, groups=("life-*", "work-*")),
            Stage(7e-4, groups=("oblique-*", *FIRST_GROUPS), pairs=("smalltalk.tsv", "supersession-1[45].tsv")),
            Stage(
                5e-4,
                pairs=("supersession-*", "personal.jsonl", "work.jsonl"),
                sampled_groups=PLAIN_GROUPS,
                share=0.12,
                chats=LONG_CHATS,
                mined=400,
                pool=1000,
            ),
            Stage(3e-4, pairs=("plain.tsv", "terse.tsv", "varied.tsv"), sampled_groups=ENGLISH, share=0.022, epochs=3),
        ),
    ),
    "multilingual-reader": Recipe(
        "reader",
        MULTILINGUAL_BASE,
        layers=6,
        frozen_layers=1,
        stages=(
            Stage(1.5e-3, groups=OTHERS, chats=(*OTHERS, "parts-1.*", "short-1.*", "traps-[16].*"), epochs=2),
            Stage(
                1.5e-3,
                groups=OTHERS,
                chats=(*OTHERS, "compound-1.*", "short-*", "traps-[26].*"),
                framed=200,
                unpunctuated=100,
            ),
        ),
    ),
    "multilingual-judge": Recipe(
        "judge",
        MULTILINGUAL_BASE,
        layers=12,
        frozen_layers=4,
        stages=(
            Stage(1e-3, groups=OTHERS, chats=OTHERS, mined=150, pool=500),
            Stage(8e-4, pairs=("supersession-[1-9].tsv",), groups=OTHERS, chats=OTHERS, mined=120, pool=300),
        ),
    ),
}
