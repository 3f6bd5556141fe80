"""A style classifier that shares nothing with any model: TF-IDF and logistic regression, fitted afresh."""

from collections.abc import Sequence


class Judge:
    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        """`texts` holds each style's, already in the form that `plain` gives."""
        # These take seconds, and the app opens without them.
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline

        rare = 1 if sum(map(len, texts)) < 2000 else 2
        features = TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), min_df=rare, sublinear_tf=True)
        self._model = make_pipeline(features, LogisticRegression(C=4, class_weight="balanced", solver="liblinear"))
        self._model.fit([*texts[0], *texts[1]], [0] * len(texts[0]) + [1] * len(texts[1]))

    def styles(self, texts: Sequence[str]) -> list[int]:
        return self._model.predict(texts).tolist()
