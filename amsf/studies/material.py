"""What a study runs on: texts, and whatever there is to judge the results by."""

import csv
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from amsf.errors import AMSFError
from amsf.evaluation.metrics import plain
from amsf.evaluation.outputs import Outputs, Sources, directions, read_peers
from amsf.evaluation.panel import STYLISTIC_RATIO, Panel
from amsf.paper.reading import Reading
from amsf.paper.scoring import TELLING_LEAN, margins
from amsf.progress import Report
from amsf.results import Result
from amsf.tables.corpus import has_training_texts, read_lines, read_split, training_texts
from amsf.transfer.engine import Engine
from amsf.transfer.options import Options

MAX_TEXTS = 1000
MAX_TYPED_CHARACTERS = 100_000
PAPER_ALPHA = 0.2
# Small enough for progress to move, and for a cancel to be heard.
_CHUNK_TEXTS, _CHUNK_CHARACTERS = 64, 4000
MARKS_FILE, ANTONYMS_FILE = "opinion-words.jsonl", "antonyms.tsv"


@dataclass(frozen=True)
class Marked:
    words: list[str]
    opinions: frozenset[int]  # the indices of the words that people marked


@dataclass(frozen=True)
class Material:
    engine: Engine
    description: str
    texts: list[str]
    targets: list[int]
    panel: Panel | None = None  # None leaves the judging to the model's own discriminator
    peers: dict[str, list[str]] = field(default_factory=dict)  # other systems' rewrites of `texts`
    shown: list[str] = field(default_factory=list)  # a few texts that may be quoted
    marks: Path | None = None
    antonyms: Path | None = None
    # What a study's method calls them.
    marks_name: str = MARKS_FILE
    antonyms_name: str = ANTONYMS_FILE

    @property
    def judges(self) -> str:
        if self.panel is None:
            return "With no training text at hand, the model's own discriminator is the judge, which flatters it."
        return (
            "The judge is TF-IDF with logistic regression, fitted on the training text, and a word is stylistic if it "
            f"is {STYLISTIC_RATIO:g} times as frequent there in one style."
        )

    def on_target(self, texts: Sequence[str]) -> list[bool]:
        """Whether each of `texts`, which line up with the material's, is in its target style."""
        spelt, names = list(map(plain, texts)), self.engine.styles.names
        if self.panel:
            found = [self.panel.styles[style].casefold() for style in self.panel.judge.styles(spelt)]
        else:
            own = margins(self.engine.networks, [tuple(text.split()) for text in spelt])
            found = [names[margin > 0].casefold() for margin in own]
        return [style == names[target].casefold() for style, target in zip(found, self.targets, strict=True)]

    def is_stylistic(self, word: str) -> bool:
        key = plain(word)
        return key in self.panel.stylistic_words if self.panel else abs(self.engine.networks.lean(key)) > TELLING_LEAN

    def chunks(self, report: Report) -> Iterator[tuple[int, list[Reading]]]:
        """A target, and some of the texts that have it, as read; in order."""
        start = 0
        while start < len(self.texts):
            report("sentences", start, len(self.texts), {})
            stop, characters = start, 0
            while stop < len(self.texts) and self.targets[stop] == self.targets[start]:
                characters += len(self.texts[stop])
                stop += 1
                if stop - start == _CHUNK_TEXTS or characters >= _CHUNK_CHARACTERS:
                    break
            yield self.targets[start], self.engine.read(self.texts[start:stop])
            start = stop
        report("sentences", start, start, {})

    def read_marks(self) -> list[Marked]:
        marked = []
        for number, line in enumerate(read_lines(self.marks) if self.marks else [], 1):
            try:
                if line.strip():
                    row = json.loads(line)
                    marked.append(Marked(list(map(str, row["words"])), frozenset(map(int, row["opinion"]))))
            except (ValueError, KeyError, TypeError, OverflowError) as error:
                raise AMSFError(
                    f'Line {number} of {MARKS_FILE} is not like {{"words": [...], "opinion": [3]}}.'
                ) from error
        return marked

    def read_antonyms(self) -> dict[str, set[str]]:
        antonyms: dict[str, set[str]] = {}
        for number, row in enumerate(csv.reader(read_lines(self.antonyms) if self.antonyms else [], "excel-tab"), 1):
            word, antonym, *_ = (cell.strip().lower() for cell in (*row, "", ""))
            if word and antonym:
                antonyms.setdefault(word, set()).add(antonym)
            elif word or antonym:
                raise AMSFError(f"Line {number} of {ANTONYMS_FILE} is not a word, a tab, and its antonym.")
        return antonyms


def paper_options(target: int | None) -> Options:
    return Options(target, PAPER_ALPHA, "paper", (), top_k=0)


def fills_of(result: Result) -> list[tuple[str, str]]:
    """Each masked word and what the filler wrote for it, in lower case."""
    return [(plain(word.text), plain(word.replacement)) for word in result.words if word.masked and word.replacement]


def from_folder(engine: Engine, folder: Path) -> Material:
    """Needs only the `test.*` files. The marks and the antonyms are looked for in the folder, and beside it."""
    sources = read_split(folder, "test", one_will_do=True)
    panel = Panel(training_texts(folder)) if has_training_texts(folder) else None
    material = from_labelled(engine, sources, f"{folder.resolve().name} test", panel, read_peers(folder, sources))

    def nearby(name: str) -> Path | None:
        return next((path for path in (folder / name, folder.resolve().parent / name) if path.is_file()), None)

    return replace(material, marks=nearby(MARKS_FILE), antonyms=nearby(ANTONYMS_FILE))


def from_labelled(
    engine: Engine, sources: Sources, kind: str, panel: Panel | None, peers: Mapping[str, Outputs] | None = None
) -> Material:
    """At most MAX_TEXTS, evenly spaced."""
    targets = directions(engine.styles.names, engine.styles.targets, sources)
    if panel and not {*map(str.casefold, panel.styles)} >= {*map(str.casefold, sources)}:
        raise AMSFError(
            f"The {kind} files have the styles {list(sources)}, and the training text {list(panel.styles)}."
        )
    places = [
        (number, style, line)
        for number, (style, own) in enumerate(sources.items())
        for line, text in enumerate(own)
        if style in targets and text.strip()
    ]
    taken = places[:: 1 + (len(places) - 1) // MAX_TEXTS]
    count = f"{len(taken):,}" + (f" of the {len(places):,}" if len(taken) < len(places) else "")
    return Material(
        engine,
        f"{count} {kind} sentences",
        [sources[style][line] for _, style, line in taken],
        [engine.styles.names.index(targets[style]) for _, style, _ in taken],
        panel,
        {name: [outputs[number][line] for number, _, line in taken] for name, outputs in (peers or {}).items()},
    )


def from_unlabelled(engine: Engine, texts: Sequence[str]) -> Material:
    """Each text's target is the opposite of the style that the model sees in it."""
    texts = [text.strip() for text in texts if text.strip()]
    if not texts:
        raise AMSFError("There are no sentences. Type some, or upload a table.")
    if len(texts) > MAX_TEXTS or sum(map(len, texts)) > MAX_TYPED_CHARACTERS:
        raise AMSFError(f"A study takes up to {MAX_TEXTS:,} texts and {MAX_TYPED_CHARACTERS:,} characters. Send fewer.")
    only = engine.styles.target(None)
    own = margins(engine.networks, [tuple(plain(text).split()) for text in texts])
    aimed = sorted(zip((int(m <= 0) if only is None else only for m in own), texts, strict=True), key=lambda p: p[0])
    description = f"{len(texts):,} of your own sentences"
    return Material(engine, description, [text for _, text in aimed], [target for target, _ in aimed], shown=texts)
