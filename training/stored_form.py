"""Imitates how a statement is worded once it is stored, which is how the judge meets an older one."""

import random
import re

IRREGULAR = {"am": "is", "are": "is", "have": "has", "do": "does", "don't": "doesn't", "haven't": "hasn't"}
UNCHANGED = re.compile(
    r"\w+ed|\w+n'?t|was|had|did|can|cannot|could|will|would|should|must|may|might|got|went|made|took|bought|sold|quit|left|"
    r"ran|ate|saw|met|lost|won|paid|spent|gave|told|broke|began|found|kept|sent|put|set|hit|read|built|wrote|came|grew|"
    r"became|drove|flew|fell|felt|said|cut|chose|swam|slept|taught|thought|caught|brought|drank",
)
ADVERBS = r"(?:(?:\w+ly|also|always|never|just|still|now|often|only|already|no longer|sometimes) )*"
SUBJECT = re.compile(rf"\b[Ii] (?P<adverbs>{ADVERBS})(?P<verb>[a-z']+)")
REPLACEMENTS = [
    (r"\b[Ii]'?m\b", "User is"),
    (r"\b[Ii]'?ve\b", "User has"),
    (r"\b[Ii]'ll\b", "User will"),
    (r"\b[Ii]'d\b", "User would"),
    (r"\b(?:[Mm]y|mine)\b", "User's"),
    (r"\b(?:[Mm]e|I)\b", "User"),
]
RELATIVE_DATE = re.compile(r"\b(?:today|yesterday|tomorrow|tonight|(?:last|next|this) (?:week|night|morning|\w+day))\b")
MONTHS = ["January", "March", "April", "June", "July", "September", "October", "December"]


def _agreeing(found: re.Match[str]) -> str:
    verb = found["verb"]
    if verb in IRREGULAR:
        verb = IRREGULAR[verb]
    elif not UNCHANGED.fullmatch(verb):
        verb = re.sub(r"(?<=[^aeou])y$", "ie", verb) + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")
    return f"User {found['adverbs']}{verb}"


def stored_form(words: str, chance: random.Random) -> str:
    words = SUBJECT.sub(_agreeing, words.replace("’", "'"))
    for pattern, replacement in REPLACEMENTS:
        words = re.sub(pattern, replacement, words)
    date = f"{chance.randint(1, 28)} {chance.choice(MONTHS)} {chance.randint(2023, 2027)}"
    words = RELATIVE_DATE.sub(lambda found: f"{found[0]} ({date})", words, count=1)
    return words[:1].upper() + words[1:].rstrip(".") + "."
