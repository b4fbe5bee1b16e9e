"""Parses a marked message. data/README.md describes the marks."""

import re
from dataclasses import dataclass, field, replace

KINDS = "fpeisxn"
LASTING = "fpi"

STATEMENT = re.compile(r"<([fpeisxn][0-3][~*]{0,2})>(.*?)</>", re.DOTALL)
PART = re.compile(r"\[\[(?:((?:[fpeisxn][0-3])?[~*]{0,2})\|)?(.*?)\]\]", re.DOTALL)
STRAY = re.compile(r"</>|<[fpeisxn][0-3][~*]*>")

Span = tuple[int, int]


@dataclass(frozen=True)
class Label:
    kind: str
    weight: int
    leans: bool
    starred: bool

    def amended(self, written: str) -> "Label":
        if written[:1].isalpha():
            return Label(written[0], int(written[1]), "~" in written, "*" in written)
        return replace(self, leans=self.leans or "~" in written, starred=self.starred or "*" in written)


@dataclass(frozen=True)
class Statement:
    label: Label
    #: The words that it does not share with another statement.
    own: Span
    pieces: tuple[Span, ...]


@dataclass
class Mark:
    span: Span
    parts: list[Span]


@dataclass
class Message:
    text: str
    by_assistant: bool = False
    #: What the other side said just before.
    before: str = ""
    speaker: str = "U"
    marks: list[Mark] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)

    def words(self, statement: Statement) -> str:
        pieces = [self.text[start:end] for start, end in statement.pieces]
        return re.sub(r"\s+", " ", "".join(pieces)).strip()

    def framed(self, opening: str, closing: str, is_own: bool) -> "Message":
        def moved(span: Span) -> Span:
            return span[0] + len(opening), span[1] + len(opening)

        marks = [Mark(moved(mark.span), [*map(moved, mark.parts)]) for mark in self.marks]
        statements = [Statement(each.label, moved(each.own), (*map(moved, each.pieces),)) for each in self.statements]
        text = opening + self.text + closing
        return Message(text, marks=marks, statements=statements) if is_own else Message(text)

    def whole(self) -> Statement:
        span = (0, len(self.text))
        return Statement(Label("f", 1, leans=False, starred=True), span, (span,))


def parse(marked: str) -> Message:
    marked = marked.replace("⏎", "\n")
    message, position = Message(""), 0
    for found in STATEMENT.finditer(marked):
        message.text += marked[position : found.start()]
        _add_mark(message, Label("f", 1, leans=False, starred=False).amended(found[1]), found[2])
        position = found.end()
    message.text += marked[position:]
    if STRAY.search(message.text):
        raise ValueError(f"unbalanced marks in: {marked}")
    return message


def run_together(messages: list[Message], gap: str) -> Message:
    """As someone would type them without full stops. Each ends with its last mark."""
    joined = Message("")
    for message in messages:
        joined_marks, joined_statements = joined.marks, joined.statements
        joined = message.framed(joined.text + gap if joined.text else "", "", is_own=True)
        joined.text = joined.text[: joined.marks[-1].span[1]]
        joined.marks, joined.statements = joined_marks + joined.marks, joined_statements + joined.statements
    return joined


def _add_mark(message: Message, label: Label, inside: str) -> None:
    start, position, parts = len(message.text), 0, []
    for found in PART.finditer(inside):
        message.text += inside[position : found.start()]
        parts.append((label.amended(found[1] or ""), (len(message.text), len(message.text) + len(found[2]))))
        message.text += found[2]
        position = found.end()
    message.text += inside[position:]
    span = (start, len(message.text))
    if len(parts) < 2:
        message.marks.append(Mark(span, []))
        message.statements.append(Statement(parts[0][0] if parts else label, span, (span,)))
        return
    message.marks.append(Mark(span, [own for _, own in parts]))
    opening, closing = (start, parts[0][1][0]), (parts[-1][1][1], span[1])
    message.statements += [Statement(label, own, (opening, own, closing)) for label, own in parts]
