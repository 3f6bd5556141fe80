"""Writes a trained model's card."""

from amsf.checkpoint import Config


def model_card(name: str, config: Config) -> str:
    first, second = config.styles
    counts = " and ".join(f"{count:,} {style}" for style, count in config.training["sentences"].items())
    return f"""---
library_name: amsf
base_model: {config.architecture.backbone}
language: en
tags: [text-style-transfer]
---

# {name}

An AMSF model that rewrites English text between the styles **{first}** and **{second}**, changing
as few words as it can.

```python
from amsf import AMSF

model = AMSF.from_pretrained({name!r})
print(model.transfer("Your text.", to={second!r}).text)
```

## Training

`amsf train` made it from {counts} sentences. `config.json` holds every setting.
Its discriminator tells the styles apart in {config.training["discriminator_dev_accuracy"]:.1%} of the dev sentences.

## Limits

It knows the words and the biases of its corpus, and writes only words from that corpus. What it
writes is synthetic text: do not pass it off as a person's opinion.
"""
