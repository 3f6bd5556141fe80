"""amsf data: the paper's corpora, from the repositories of the people who prepared them."""

import sys
from argparse import Namespace
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from amsf.errors import AMSFError
from amsf.files import is_vacant, whole_folder

HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Source:
    credit: str
    place: str  # OWNER/REPOSITORY/COMMIT/FOLDER
    endings: tuple[str, str]  # of the negative file, and of the positive
    stems: dict[str, str]  # ours → theirs


CORPORA = {
    "yelp": (
        Source(
            "Shen et al. 2017, with text from the Yelp data set",
            "shentianxiao/language-style-transfer/f078a9d/data/yelp",
            ("0", "1"),
            {"train": "sentiment.train"},
        ),
        Source(
            "Li et al. 2018",
            "lijuncen/Sentiment-and-Style-Transfer/14a48fa/data/yelp",
            ("0", "1"),
            {"dev": "sentiment.dev", "test": "sentiment.test"},
        ),
        Source(
            "Luo et al. 2019",
            "luofuli/DualRL/f412d90/references/yelp",
            ("0", "1"),
            {f"references/{number}": f"reference{number}" for number in range(4)},
        ),
    ),
    "imdb": (
        Source(
            "Dai et al. 2019, with text from Maas et al. 2011",
            "fastnlp/style-transformer/5105cb5/data/imdb",
            ("neg", "pos"),
            {split: split for split in ("train", "dev", "test")},
        ),
    ),
}


def run(arguments: Namespace) -> None:
    folder: Path = arguments.output
    if not is_vacant(folder):
        raise AMSFError(f"{folder} is not empty. Name a new or empty folder for the corpus.")
    sources = CORPORA[arguments.name]
    with whole_folder(folder) as staged:
        for source in sources:
            for ours, theirs in source.stems.items():
                for style, ending in zip(("negative", "positive"), source.endings, strict=True):
                    path = staged / f"{ours}.{style}.txt"
                    print(f"Downloading {path.relative_to(staged)}", file=sys.stderr)
                    path.parent.mkdir(exist_ok=True)
                    path.write_text(_fetch(f"{HOST}/{source.place}/{theirs}.{ending}"), "utf-8")
    print(f"Wrote {folder}. Please cite {'; '.join(source.credit for source in sources)}.")


def _fetch(url: str) -> str:
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            return response.read().decode(errors="replace")  # one stray byte must not make a corpus unreadable
    except (OSError, HTTPException) as error:
        raise AMSFError(
            f"Cannot download {url}: {error}. Nothing was written; check the network, and try again."
        ) from error
