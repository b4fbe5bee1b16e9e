"""Trains one model by its recipe, and writes its weights."""

import argparse
import random
import shutil
from pathlib import Path

import torch

from training import bridge, corpus, judge, reader
from training.corpus import Group
from training.embedders import embedders
from training.fit import fit
from training.marks import Message, run_together
from training.network import Network
from training.recipes import MULTILINGUAL_BASE, RECIPES, Recipe, Stage
from training.tokens import Splitter

WEIGHTS = Path(__file__).parent / "weights"
BRIDGE = "bridge"
REPORTED_PAIRS = 300


def groups_of(stage: Stage, chance: random.Random, held_back: bool) -> list[Group]:
    sampled = [group for group in corpus.groups(stage.sampled_groups) if chance.random() < stage.share or held_back]
    chosen = [*corpus.groups(stage.groups), *sampled]
    return [group for group in chosen if corpus.is_held_back(group.first.text) == held_back]


def chats_of(stage: Stage, held_back: bool) -> list[list[Message]]:
    return [chat for chat in corpus.chats(stage.chats) if corpus.is_held_back(chat[0].text) == held_back]


def train_reader(network: Network, stage: Stage, split: Splitter, chance: random.Random) -> str:
    def examples(held_back: bool) -> list[reader.Reading]:
        messages = [message for chat in chats_of(stage, held_back) for message in chat]
        for group in groups_of(stage, chance, held_back):
            messages += [group.first, *(message for _, message in group.later)]
        if stage.framed and not held_back:
            plain = [each for each in messages if each.marks and not each.by_assistant and "?" not in each.text]
            short = [each for each in plain if len(each.text) < 120 and each.statements[0].label.kind in "fpe"]
            messages += [each.framed(*chance.choice(corpus.frames())) for each in chance.sample(short, stage.framed)]
            bare = [each for each in short if each.marks[0].span[0] == 0 and len(each.text) < 50]
            runs = [chance.sample(bare, chance.randint(2, 4)) for _ in range(stage.unpunctuated)]
            messages += [run_together(run, chance.choice(" \n")) for run in runs]
        return reader.readings(messages, split, chance)

    fit(
        network,
        [examples(held_back=False) for _ in range(stage.epochs)],
        reader.loss,
        stage.rate,
        chance,
        reader.BATCH_TOKENS,
    )
    return reader.report(network, examples(held_back=True))


def train_judge(network: Network, stage: Stage, pairs: judge.Pairs, bases: Path, is_english: bool) -> str:
    reword = is_english

    def examples(held_back: bool) -> list[judge.Pair]:
        plain = [pair for pair in corpus.plain_pairs(stage.pairs) if corpus.is_held_back(pair.older) == held_back]
        groups = groups_of(stage, pairs.chance, held_back)
        grouped = [pair for group in groups for pair in pairs.of_group(group, reword)]
        chatted = [pair for chat in chats_of(stage, held_back) for pair in pairs.of_chat(chat, reword)]
        if stage.pool and not held_back:
            chatted = pairs.chance.sample(chatted, min(len(chatted), stage.pool // 2))
            chatted += pairs.of_strangers(groups, stage.pool // 2, reword)
        mined = chatted if held_back else judge.hardest(network, chatted, stage.mined)
        if stage.bystanders and not held_back:
            embed, chats = embedders(bases)[0 if is_english else 1], corpus.chats(["[!x]*" if is_english else "xx-*"])
            bystanders = pairs.of_bystanders(groups, list(chats), embed, 2 * stage.bystanders, reword)
            mined += judge.hardest(network, list(bystanders), stage.bystanders)
        if stage.plain_facts and not held_back:
            facts, *_, questions = corpus.questions()
            apart = pairs.of_plain_facts(facts, embedders(bases)[0](questions), 4 * stage.plain_facts)
            mined += judge.hardest(network, list(apart), stage.plain_facts)
        return [*pairs.of_plain(plain, reword), *grouped, *mined]

    fit(network, [examples(held_back=False) for _ in range(stage.epochs)], judge.loss, stage.rate, pairs.chance)
    held_back = examples(held_back=True)
    return judge.report(network, pairs.chance.sample(held_back, min(len(held_back), REPORTED_PAIRS)))


def train(name: str, recipe: Recipe, options: argparse.Namespace) -> None:
    torch.manual_seed(options.seed)
    base = options.bases / recipe.base
    network, split = Network(base, recipe.layers, recipe.frozen_layers), Splitter(base)
    (judge.add_head if recipe.task == "judge" else reader.add_head)(network)
    for number, stage in enumerate(recipe.stages, 1):
        checkpoint = options.checkpoints / f"{name}-{number}.safetensors"
        if number >= options.from_stage:
            print(f"{name}, stage {number} of {len(recipe.stages)}", flush=True)
            chance = random.Random(f"{options.seed} {number}")
            if recipe.task == "judge":
                pairs = judge.Pairs(split, chance)
                print(train_judge(network, stage, pairs, options.bases, is_english=recipe.base != MULTILINGUAL_BASE))
            else:
                print(train_reader(network, stage, split, chance))
            network.save(checkpoint)
        # Also after training, so that a resumed run goes on from the same rounded weights as a whole one.
        network.load(checkpoint)
    shutil.copy(checkpoint, WEIGHTS / f"{name}.safetensors")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev train", description="Rebuild the weights in training/weights.")
    parser.add_argument("--only", choices=[*RECIPES, BRIDGE], help="train one model")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1, help="more are faster, and round differently")
    parser.add_argument("--from-stage", type=int, default=1, help="take earlier stages from the last run")
    parser.add_argument("--bases", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--checkpoints", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    options.checkpoints.mkdir(parents=True, exist_ok=True)
    for name, recipe in RECIPES.items():
        if options.only in (None, name):
            train(name, recipe, options)
    if options.only in (None, BRIDGE):
        bridge.train(options.bases, options.seed, WEIGHTS / f"{BRIDGE}.safetensors")


main()
