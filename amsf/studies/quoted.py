"""Figures quoted from the paper, by corpus. Its judge and its Yelp split are not ours, so they do not rank."""

from amsf.studies.study import Row

_TABLE_2 = {
    "Dis VAE": (3.41, 2.35, 3.83, 2.85, 3.36, 3.75),
    "DGST": (3.58, 4.10, 4.21, 3.52, 4.11, 4.13),
    "AMSF, learnable discriminator": (4.22, 3.93, 4.09, 4.29, 4.31, 4.29),
    "AMSF, fixed discriminator": (4.21, 4.35, 4.04, 4.35, 4.37, 4.23),
}
_TABLE_3 = {
    "yelp": [
        (76.67, 74.16, 75.40),
        (75.35, 80.03, 77.65),
        (68.52, 96.14, 81.16),
        (61.68, 96.78, 77.26),
        (54.10, 96.84, 72.38),
    ],
    "imdb": [
        (81.55, 90.40, 85.86),
        (76.17, 95.25, 85.18),
        (68.46, 96.80, 81.41),
        (57.67, 98.50, 75.37),
        (52.19, 98.95, 71.86),
    ],
}
_TABLE_4 = [("attention", 38.6, 84.6, 53.0), ("gate", 82.8, 92.3, 87.3)]
_TABLE_5 = [(0.0, 40.03, 2.15), (0.3, 72.22, 5.43), (0.5, 90.04, 5.68)]
_TABLE_6 = {
    "yelp": ["best worst worse", "disappointed impressed charismatic", "fast slow annoyed", "definitely not neither"],
    "imdb": [
        "regret hope kidding",
        "enjoyed hated insulted",
        "disaster masterpiece hooked",
        "confusing touching delicious",
    ],
}
TABLE_NUMBERS = {"alpha": 3, "masks": 4, "diversity": 5, "consistency": 6}


def quoted_ratings() -> list[Row]:
    columns = [f"{corpus} {aspect}" for corpus in ("Yelp", "IMDB") for aspect in ("style", "content", "fluency")]
    return [{"system": system} | dict(zip(columns, scores, strict=True)) for system, scores in _TABLE_2.items()]


def quoted(study: str, corpus: str) -> list[Row]:
    """Empty where the paper has no such table for `corpus`."""
    if study == "alpha":
        return [
            {"alpha": alpha, "accuracy": accuracy, "bleu": bleu, "g_mean": g_mean}
            for alpha, (bleu, accuracy, g_mean) in zip(
                (0.1, 0.15, 0.2, 0.25, 0.3), _TABLE_3.get(corpus, []), strict=False
            )
        ]
    if study == "consistency":
        return [dict(zip(("source", "with", "without"), row.split(), strict=True)) for row in _TABLE_6.get(corpus, [])]
    if corpus != "yelp":
        return []
    if study == "masks":
        return [dict(zip(("masker", "precision", "recall", "f1"), row, strict=True)) for row in _TABLE_4]
    return [dict(zip(("weight", "trace", "entropy"), row, strict=True)) for row in _TABLE_5]
