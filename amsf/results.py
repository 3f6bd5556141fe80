"""What a transfer returns."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    TRANSFERRED = "transferred"  # edited, and now in the target style
    UNCHANGED = "unchanged"  # already in the target style, or nothing stylistic in it
    UNCERTAIN = "uncertain"  # the best attempt, which the model does not trust
    SKIPPED = "skipped"  # empty, or past a stated limit


@dataclass(frozen=True)
class Candidate:
    text: str
    probability: float


@dataclass(frozen=True)
class Word:
    text: str
    start: int  # offsets into the source
    end: int
    gate: float  # 0 to 1; low means stylistic
    masked: bool
    # None where the word stands as it was. It may be empty or several words. A word that is not
    # masked has one only when it follows the edits: "an" → "a" beside one, or a rating or hashtag.
    replacement: str | None = None
    candidates: tuple[Candidate, ...] = ()

    @property
    def edited(self) -> bool:
        return self.replacement not in (None, self.text)


@dataclass(frozen=True)
class SentenceResult:
    start: int  # offsets into the source
    end: int
    text: str  # as rewritten
    status: Status
    trust: float


@dataclass(frozen=True)
class Result:
    source: str
    text: str
    target: str
    status: Status
    reason: str  # why the status is not `transferred`; empty when it is
    alpha: float  # as given, or the least that allows these masks
    source_confidence: float  # the probability of the target style, before
    confidence: float  # and after
    words: tuple[Word, ...]
    trust: float = 0.0  # the chance that a reader would pass `text`: in the target style, correct and faithful
    sentences: tuple[SentenceResult, ...] = ()
    alternatives: tuple["Result", ...] = ()  # with `n` over 1, the other rewrites, most trusted first
