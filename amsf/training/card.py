"""Writes a trained model's card."""

import json
from collections.abc import Mapping
from typing import Any

from amsf.checkpoint.config import Config, EditorConfig


def model_card(name: str, config: Config, scores: Mapping[str, object], method: str) -> str:
    first, second = config.styles
    target = config.only_target or second
    source = first if target == second else second
    way = f"from **{source}** to **{target}**" if config.only_target else f"between **{first}** and **{second}**"
    backbones = [config.architecture.backbone]
    backbones += [config.editor.shape.backbone] if isinstance(config.editor, EditorConfig) else []
    seen = " The editor has seen any of them that are in its pairs." if config.training["pairs"]["given"] else ""
    return f"""---
library_name: amsf
base_model: [{", ".join(backbones)}]
language: en
tags: [text-style-transfer]
---

# {name}

An AMSF model that rewrites English text {way}, changing as few words as it can.

```python
from amsf import AMSF

model = AMSF.from_pretrained({_quoted(name)})
print(model.transfer("Your text.", to={_quoted(target)}).text)
```

## Training

`amsf train` made it, and `config.json` holds every setting. {_paper_history(config.training)}
{_editor_history(config.training) if config.editor else "It has no editor, and uses the paper's decoder."}
Its discriminator tells the styles apart in {config.training["discriminator_dev_accuracy"]:.1%} of the dev sentences.

## Dev scores

| ACC | BLEU against the source | G-mean |
|---|---|---|
| {scores["accuracy"]} | {scores["bleu"]} | {scores["g_mean"]} |

The default decoder, on {method}{seen}

## Limits

It has the biases of its data. `trust` was calibrated on readings of a bundled model, not of this one. What it
writes is synthetic text: do not post it as a real review, or pass it off as a person's opinion.
The terms of its training data apply to it.
"""


def _paper_history(record: Mapping[str, Any]) -> str:
    counts = " and ".join(f"{count:,} {style}" for style, count in record["sentences"].items())
    only, parent = record["settings"]["only"], record["settings"]["parent"]
    if not only:
        return f"The paper's networks learnt from {counts} sentences."
    rerun = " and ".join(name for name in only if name != "editor")
    if not rerun:
        return f"The paper's networks come unchanged from {parent}."
    return f"The paper's networks come from {parent}, with {rerun} run again on {counts} sentences."


def _editor_history(record: Mapping[str, Any]) -> str:
    count, parent = record["pairs"]["count"], record["editor_parent"]
    if parent and not count:
        return f"The editor is that of {parent}."
    origin = "that it was given" if record["pairs"]["given"] else "that it made from those sentences"
    return f"The editor learnt from {count:,} pairs {origin}{f', starting from the editor of {parent}' * bool(parent)}."


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
