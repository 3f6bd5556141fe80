"""Writes a trained model's card."""

import json
from collections.abc import Mapping

from amsf.checkpoint.config import Config, EditorConfig


def model_card(name: str, config: Config, scores: Mapping[str, object], method: str) -> str:
    editor = config.editor
    assert isinstance(editor, EditorConfig)
    first, second = config.styles
    target = config.only_target or second
    source = first if target == second else second
    way = f"from **{source}** to **{target}**" if config.only_target else f"between **{first}** and **{second}**"
    counts = " and ".join(f"{count:,} {style}" for style, count in config.training["sentences"].items())
    record = config.training
    origin = "that it was given" if record["pairs"]["given"] else "that it made from those sentences"
    start = f", starting from the editor of {record['editor_parent']}" if record["editor_parent"] else ""
    settings = record["settings"]
    learnt = (
        f"come unchanged from {settings['parent']}" if settings["editor_only"] else f"learnt from {counts} sentences"
    )
    seen = " The editor has seen any of them that are in its pairs." if record["pairs"]["given"] else ""
    return f"""---
library_name: amsf
base_model: [{config.architecture.backbone}, {editor.shape.backbone}]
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

`amsf train` made it, and `config.json` holds every setting. The paper's networks {learnt}.
The editor learnt from {record["pairs"]["count"]:,} pairs {origin}{start}.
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


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
