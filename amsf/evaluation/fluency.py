"""A KenLM 5-gram model of the corpus, built on first use and cached."""

import hashlib
import math
import random
from collections.abc import Sequence

from amsf.cache import cache_folder
from amsf.evaluation.kneser_ney import arpa_lines

ORDER = 5
# Building takes about half a gigabyte and fifteen seconds for each million words.
MAX_WORDS = 2_000_000
MISSING = (
    "kenlm is not installed, so there is no perplexity, and `joint` leaves fluency out. To add it: pip install kenlm"
)


class NgramModel:
    def __init__(self, sentences: Sequence[str]) -> None:
        """Raises ImportError without kenlm."""
        import kenlm

        share = min(1.0, MAX_WORDS / sum(sentence.count(" ") + 1 for sentence in sentences))
        sample = random.Random(0).sample(sentences, round(share * len(sentences)))
        digest = hashlib.sha256("\n".join(sample).encode()).hexdigest()[:20]
        path = cache_folder() / f"{ORDER}-gram-{digest}.arpa"
        if not path.exists():
            partial = path.with_suffix(f".{random.SystemRandom().getrandbits(32)}.partial")
            with partial.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(arpa_lines(map(str.split, sample), ORDER))
            partial.replace(path)
        config = kenlm.Config()
        config.show_progress = False
        config.arpa_complain = kenlm.ARPALoadComplain.NONE
        self._model = kenlm.Model(str(path), config)

    def loss(self, sentence: str) -> float:
        """Nats a token, the sentence's end included."""
        return -self._model.score(sentence) * math.log(10) / (len(sentence.split()) + 1)
