"""Fits a model's trust to a blind reading, and stores the weights in its config.json.

python analysis/calibrate.py READING.csv --model sentiment

READING.csv has one sentence a row: `text`, `target`, `rewrite` (the model's, at α auto) and `passed`, the share of
readers who passed it. A row whose rewrite is not the one that the model writes now is left out.
"""

import argparse
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import LogisticRegression

from amsf.checkpoint.config import EditorConfig, read_config, write_config
from amsf.checkpoint.storage import locate
from amsf.editor.decoder import EditorDecoder
from amsf.editor.trust import TRUSTED, Signs, trust_of
from amsf.transfer.engine import Engine
from amsf.transfer.options import check_options


@torch.inference_mode()
def signs_of(engine: Engine, rows: pd.DataFrame) -> dict[int, Signs]:
    """By the rows' index."""
    assert isinstance(engine.editor, EditorDecoder)
    found: dict[int, Signs] = {}
    for target, group in rows.groupby("target"):
        options = check_options(engine.styles, str(target), "auto", "editor", (), top_k=0)
        readings = engine.read(list(group.text))
        results = engine.rewrite(readings, options)
        same = {
            index: engine.plan(reading, options.target, options)[0]
            for index, rewrite, reading, result in zip(group.index, group.rewrite, readings, results, strict=True)
            if result.text == rewrite and len(reading.sentences) == 1
        }
        decoded = engine.editor.decode_with_signs(engine.networks, list(same.values()), None, top_k=0)
        found |= {index: signs for index, (_, signs) in zip(same, decoded, strict=True)}
    return found


def fit(signs: list[Signs], passed: np.ndarray) -> Signs:
    """Each sentence counts as a pass and as a failure, weighted by its readers' verdicts."""
    features = np.array([astuple(row)[1:] for row in signs] * 2)
    model = LogisticRegression().fit(features, [1] * len(signs) + [0] * len(signs), np.r_[passed, 1 - passed])
    return Signs(*(round(float(weight), 3) for weight in (*model.intercept_, *model.coef_[0])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reading", type=Path)
    parser.add_argument("--model", required=True)
    arguments = parser.parse_args()

    rows, folder = pd.read_csv(arguments.reading, keep_default_na=False), locate(arguments.model)
    signs = signs_of(Engine.load(folder), rows)
    passed = rows.passed[list(signs)].to_numpy(float)
    weights, config = fit(list(signs.values()), passed), read_config(folder)
    assert isinstance(config.editor, EditorConfig)
    write_config(folder, replace(config, editor=replace(config.editor, trust_weights=weights)))
    trusted = np.array([trust_of(row, weights) >= TRUSTED for row in signs.values()])
    print(f"{weights}\nOf {len(signs)} sentences, {passed.mean():.0%} passed.")
    print(f"{trusted.mean():.0%} are trusted, and {passed[trusted].mean():.0%} of those passed.")


if __name__ == "__main__":
    main()
