"""The paper alone: its methods, its variants, and training and scoring from Python."""

import re
from dataclasses import asdict
from pathlib import Path

import pytest

import amsf
from amsf import AMSF, AMSFError
from amsf.checkpoint.config import read_config
from amsf.cli import _PRESETS, main
from amsf.training.logbook import read_losses
from amsf.training.presets import PRESETS


def phases(folder):
    return list(dict.fromkeys(point["phase"] for point in read_losses(folder)))


def test_the_manuals_example_changes_a_loss_and_compares_the_models(corpus, tmp_path, monkeypatch):
    [example] = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parent.parent / "docs/reproducing.md").read_text("utf-8"), re.DOTALL
    )
    monkeypatch.chdir(tmp_path)
    exec(example.replace('"cpu"', '"tiny"').replace('"yelp"', repr(str(corpus))), names := {})
    base, short = Path("base"), Path("short")
    assert phases(base) == ["discriminator", "gate", "cloze", "styled"] and phases(short) == ["cloze", "styled"]
    same = {path.stem for path in base.glob("*.safetensors") if path.read_bytes() == (short / path.name).read_bytes()}
    assert same == {"discriminator", "gate"} and not (base / "editor.safetensors").exists()

    def letters(model):
        results = model.transfer_many((corpus / "test.gloomy.txt").read_text().splitlines())
        return sum(len(result.text) for result in results)

    assert letters(names["short"]) < letters(names["base"])
    p = names["scores"].loc["accuracy"].p
    assert p.isna()["base"] and p["copy the input"] < 0.01 < p["short"]


def test_the_printed_method_trains_with_no_repair_and_no_editor(corpus, tmp_path):
    assert main(["train", str(corpus), "-o", str(tmp_path), "--preset", "tiny", "--method", "printed"]) == 0
    config = read_config(tmp_path)
    gate, styled = (config.training["settings"][name] for name in ("gate", "styled"))
    assert gate["printed_budget"] and gate["printed_adversary"] and styled["printed_consistency"]
    assert (styled["anchor_weight"], styled["tally_weight"], config.editor) == (0, 0, None)
    model, text = AMSF.from_pretrained(tmp_path), "The soup was awful today."
    assert model.transfer(text, overrides={3: None}) == model.transfer(text, overrides={3: None}, decoder="paper")
    assert main(["study", "alpha", "--model", str(tmp_path), "-o", str(tmp_path / "figures")]) == 0


def test_the_presets_have_the_four_settings_of_section_4_3():
    gates = [asdict(preset().gate) for name, preset in PRESETS.items() if name.startswith("paper")]
    found = [
        (g["learnable_discriminator"], g["discriminator_weight"], g["gate_weight"], g["schedule"]["epochs"])
        for g in gates
    ]
    assert found == [(False, 0.1, 1.5, 20), (True, 2, 0.6, 45), (False, 0.1, 1.5, 30), (True, 2, 0.6, 50)]
    assert tuple(PRESETS) == _PRESETS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "best"}, "no method 'best'"),
        ({"only": "gate"}, "needs --from"),
        ({"only": "filler"}, "no phase 'filler'"),
        ({"method": "paper", "pairs": "pairs.csv"}, "Only the editor learns from pairs"),
        ({"parent": "yelp", "only": "gate", "extra_loss": sum}, "belongs to the styled phase"),
        ({"config": {"gate": {"speed": 1}}}, "gate has no setting 'speed'"),
    ],
)
def test_choices_that_cannot_work_are_named_before_any_work(corpus, tmp_path, options, message):
    with pytest.raises(AMSFError, match=message):
        amsf.train(corpus, tmp_path / "model", **options)
    assert not (tmp_path / "model").exists()


def test_a_variant_transfers_with_its_own_networks(yelp, tmp_path):
    models = [
        yelp,
        *(AMSF.from_pretrained("yelp", variant=name) for name in ("printed", "no-consistency", "learnable")),
    ]
    words = [model.transfer("Our waiter was rude.", decoder="paper").words[3] for model in models]
    assert len({(word.gate, word.candidates) for word in words}) == 4 and all(word.edited for word in words)
    with pytest.raises(AMSFError, match="cannot be saved by itself"):
        models[1].save_pretrained(tmp_path)
    with pytest.raises(AMSFError, match="no variant 'printed'. It has: no-consistency"):
        AMSF.from_pretrained("imdb", variant="printed")
