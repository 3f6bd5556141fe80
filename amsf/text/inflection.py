"""Enough English inflection to move a tense onto "do" and back, and to see when a word's form changes."""

import math
from collections.abc import Container, Mapping

_IRREGULAR_PASTS = dict(
    pair.split(":")
    for pair in """become:became begin:began break:broke bring:brought build:built buy:bought catch:caught
    choose:chose come:came cost:cost cut:cut do:did draw:drew drink:drank drive:drove eat:ate fall:fell feel:felt
    find:found fit:fit forget:forgot get:got give:gave go:went grow:grew have:had hear:heard hit:hit hold:held
    hurt:hurt keep:kept know:knew leave:left let:let lose:lost make:made mean:meant meet:met pay:paid put:put
    read:read run:ran say:said see:saw sell:sold send:sent set:set sit:sat sleep:slept speak:spoke spend:spent
    stand:stood steal:stole take:took teach:taught tell:told think:thought throw:threw understand:understood
    win:won write:wrote""".split()
)
_IRREGULAR_STEMS = {past: stem for stem, past in _IRREGULAR_PASTS.items()} | {"has": "have"}
_RARE_PLURAL = 20  # "goods" ranks this many times below "good", or more


def third_person_of(stem: str) -> str:
    if stem == "have":
        return "has"
    if stem.endswith(("s", "x", "z", "ch", "sh", "o")):
        return f"{stem}es"
    return f"{stem[:-1]}ies" if stem.endswith("y") and stem[-2:-1] not in "aeiou" else f"{stem}s"


def past_of(stem: str, known: Container[str]) -> str | None:
    """The past tense, if it is among the `known` words."""
    if stem in _IRREGULAR_PASTS:
        return _IRREGULAR_PASTS[stem]
    spellings = [f"{stem}d"] if stem.endswith("e") else [f"{stem}{stem[-1]}ed", f"{stem}ed"]
    if stem.endswith("y"):
        spellings.append(f"{stem[:-1]}ied")
    return next((past for past in spellings if past in known), None)


def stem_of(word: str, known: Container[str]) -> str | None:
    """The `known` stem of which `word` may be the past or the third person."""
    if word in _IRREGULAR_STEMS:
        return _IRREGULAR_STEMS[word]
    stems = (word[:-1], word[:-2], word[:-3], f"{word[:-3]}y")
    return next(
        (s for s in stems if len(s) > 1 and s in known and word in (third_person_of(s), past_of(s, known))), None
    )


def inflected_form(word: str, known: Container[str]) -> str | None:
    """Which form `word` is, as far as the `known` words show: base, past, third, comparative or superlative."""
    if word in ("better", "worse") or (word.endswith("er") and len(word) > 4 and f"{word[:-1]}st" in known):
        return "comparative"
    if word in ("best", "worst") or (word.endswith("est") and len(word) > 5 and f"{word[:-2]}r" in known):
        return "superlative"
    stem = stem_of(word, known) or word
    past = past_of(stem, known)
    gerunds = (f"{stem.removesuffix('e')}ing", f"{stem}{stem[-1]}ing")
    if word == past != stem and third_person_of(stem) in known:
        return "past"
    if past is None or not any(gerund in known for gerund in gerunds):
        return None
    return "base" if word == stem else "past" if word == past else "third"


def is_adjective(word: str, ranks: Mapping[str, int]) -> bool:
    """Whether a corpus has an adverb or a noun made from `word`, and seldom its plural. The commonest ranks first."""
    stem = f"{word[:-1]}i" if word.endswith("y") else word
    derived = (f"{stem}ly", f"{stem}ness", f"{word}ally", f"{word[:-1]}y" if word.endswith("ble") else "")
    plural = ranks.get(third_person_of(word), math.inf)
    return len(word) > 2 and any(own in ranks for own in derived) and plural > _RARE_PLURAL * ranks[word]
