"""Token sequences, as crates/embed makes them."""

from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

START, SEPARATOR = 1, 2
#: crates/embed keeps relative positions for this many.
LONGEST = 192
SEGMENTS = 6


@dataclass(frozen=True)
class Token:
    id: int
    start: int
    end: int


@dataclass(frozen=True)
class Sequence:
    ids: list[int]
    #: Each token's part in the task, which a learned vector tells the network.
    segments: list[int]


class Splitter:
    def __init__(self, base: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(base / "tokenizer.json"))

    def __call__(self, text: str) -> list[Token]:
        # Capitals throughout would break every word into letters.
        if text.isupper() and len(text.lower()) == len(text):
            text = text.lower()
        encoded = self.tokenizer.encode(text, add_special_tokens=False)
        tokens = []
        for number, (start, end) in zip(encoded.ids, encoded.offsets, strict=True):
            spaces = len(text[start:end]) - len(text[start:end].lstrip())
            tokens.append(Token(number, start + spaces, end))
        return tokens
