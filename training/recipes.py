"""What each model starts from, and what it is shown in which order."""

from dataclasses import dataclass
from typing import Literal

ENGLISH_BASE, MULTILINGUAL_BASE = "nli-deberta-v3-xsmall", "mDeBERTa-v3-base-mnli-xnli"
LARGER_ENGLISH_BASE = "nli-deberta-v3-base"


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
    #: The judge also takes this many pairs of a real change and a statement that it has nothing to do with: the
    #: harder half of twice as many. Without them it learns that whatever sounds like a change is one.
    bystanders: int = 0
    #: And this many pairs of plain facts on different subjects, from questions/: the hardest of four times as many.
    plain_facts: int = 0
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
FIRST_GROUPS = ("business-*", "coding-*", "personal-*", "tastes-[123].*", "texting-*")
PLAIN_GROUPS = (*FIRST_GROUPS, "life-*", "work-*")
ENGLISH = (*PLAIN_GROUPS, "oblique-*")
#: Successive changes, bare parallel facts, withdrawn tastes, and rules.
LATER_GROUPS = ("again-*", "plain-*", "tastes-[45].*", "rules-*")
OTHERS, LATER_OTHERS = ("xx-?.*", "xx-??.*", "xx-??-2.*", "xx-mixed.*"), ("xx-??-3.*",)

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
            Stage(
                8e-4,
                groups=("rules-*", "tastes-[45].*"),
                sampled_groups=(*ENGLISH, *LATER_GROUPS),
                share=0.06,
                chats=(
                    "passing-*",
                    "traps-*",
                    "denials-*",
                    "compound-1.*",
                    "short-*",
                    "assistant-[12].*",
                    "friends-1.*",
                ),
                framed=250,
                unpunctuated=150,
                epochs=2,
            ),
            Stage(
                6e-4,
                sampled_groups=(*ENGLISH, *LATER_GROUPS),
                share=0.035,
                chats=(
                    "queries-*",
                    "private-*",
                    "asides-*",
                    "passing-[135].*",
                    "traps-[146].*",
                    "short-3.*",
                    "parts-1.*",
                ),
                framed=150,
                unpunctuated=100,
                epochs=2,
            ),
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
            Stage(
                6e-4,
                groups=LATER_GROUPS,
                sampled_groups=ENGLISH,
                share=0.2,
                chats=("passing-*", "friends-*"),
                mined=300,
                pool=1200,
            ),
            Stage(6e-4, sampled_groups=(*ENGLISH, *LATER_GROUPS), share=0.22, bystanders=2200),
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
            Stage(
                4e-4,
                groups=LATER_GROUPS,
                sampled_groups=ENGLISH,
                share=0.16,
                chats=("passing-*",),
                mined=250,
                pool=800,
            ),
            Stage(4e-4, sampled_groups=(*ENGLISH, *LATER_GROUPS), share=0.14, bystanders=1200),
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
            Stage(7e-4, groups=LATER_OTHERS, sampled_groups=OTHERS, share=0.3, bystanders=800),
            Stage(5e-4, sampled_groups=(*OTHERS, *LATER_OTHERS), share=0.2, plain_facts=600),
        ),
    ),
}
