"""Loads the files under data/."""

import csv
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from training import marks
from training.marks import Message

DATA = Path(__file__).parent / "data"
GROUP_LINE = re.compile(r"([B+\-=>])(A?):\s*(?:\((.*?)\)\s+(?=\S))?(.*)")
CHAT_LINE = re.compile(r"([^:<]{1,30}):\s*(.*)")


@dataclass(frozen=True)
class Group:
    first: Message
    #: Each with its sign: + - = >
    later: list[tuple[str, Message]]


@dataclass(frozen=True)
class PlainPair:
    older: str
    newer: str
    updates: bool


def is_held_back(first_text: str) -> bool:
    """One group or chat in twenty is never trained on, to show how a run is going."""
    return zlib.crc32(first_text.encode()) % 20 == 0


def files(folder: str, patterns: Sequence[str]) -> list[Path]:
    return sorted({path for pattern in patterns for path in (DATA / folder).glob(pattern)})


def _blocks(path: Path) -> Iterator[list[str]]:
    for block in re.split(r"\n\s*\n", path.read_text(encoding="utf-8")):
        if block.strip():
            yield block.strip().splitlines()


def _fields(pattern: re.Pattern[str], line: str, path: Path) -> tuple[str, ...]:
    found = pattern.fullmatch(line)
    if not found:
        raise ValueError(f"{path}: cannot read: {line}")
    return found.groups(default="")


def groups(patterns: Sequence[str]) -> Iterator[Group]:
    for path in files("groups", patterns):
        for lines in _blocks(path):
            messages = []
            for line in lines:
                sign, assistant, before, marked = _fields(GROUP_LINE, line, path)
                message = marks.parse(marked)
                message.by_assistant, message.before = bool(assistant), marks.parse(before).text
                messages.append((sign, message))
            if [sign == "B" for sign, _ in messages] != [True] + [False] * (len(messages) - 1):
                raise ValueError(f"{path}: a group needs one B line, first: {lines[0]}")
            yield Group(messages[0][1], messages[1:])


def chats(patterns: Sequence[str]) -> Iterator[list[Message]]:
    for path in files("chats", patterns):
        for lines in _blocks(path):
            chat: list[Message] = []
            for line in lines:
                speaker, marked = _fields(CHAT_LINE, line, path)
                message = marks.parse(marked)
                message.speaker, message.by_assistant = speaker, speaker == "A"
                message.before = chat[-1].text if chat else ""
                chat.append(message)
            yield chat


def questions() -> list[list[str]]:
    """Four columns: facts, the questions that they answer, and both in English."""
    lines = [line for path in files("questions", ["*"]) for line in path.read_text(encoding="utf-8").splitlines()]
    return [list(column) for column in zip(*csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE), strict=True)]


def frames() -> list[tuple[str, str, bool]]:
    """The words before and after a message, and whether it is still the speaker's own."""
    lines = (DATA / "frames.txt").read_text(encoding="utf-8").replace("⏎", "\r").split("\n")
    parted = [(line[0], line[2:].replace("\r", "\n").partition("{}")) for line in lines if line]
    return [(opening, closing, sign == "+") for sign, (opening, _, closing) in parted]


def plain_pairs(patterns: Sequence[str]) -> Iterator[PlainPair]:
    for path in files("pairs", patterns):
        lines = path.read_text(encoding="utf-8").splitlines()
        if path.suffix == ".tsv":
            for verdict, older, newer, *_ in csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
                if verdict != "verdict":
                    yield PlainPair(older, newer, verdict == "update")
            continue
        for group in map(json.loads, lines):
            yield from (PlainPair(group["fact"], newer, True) for newer in group["updates"])
            yield from (PlainPair(group["fact"], newer, False) for newer in group["keeps"])
            yield PlainPair(group["sibling"], group["updates"][0], False)
