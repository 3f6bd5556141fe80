import json
import shutil
from pathlib import Path
from unittest.mock import create_autospec

import httpx
import pytest
from huggingface_hub import HfApi
from huggingface_hub.errors import HfHubHTTPError

from amsf import AMSF, AMSFError, hub
from amsf.bundled import bundled_folders
from amsf.checkpoint import storage
from amsf.studies.catalogue import summary
from amsf.studies.study import stored

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def copy(tiny_folder, tmp_path):
    return shutil.copytree(tiny_folder, tmp_path / "model")


def edit_config(folder, change):
    config = json.loads((folder / "config.json").read_text())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))


def test_a_cut_off_weights_file_is_named(copy):
    path = copy / "filler.safetensors"
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(AMSFError, match="filler.safetensors is missing, cut off or damaged"):
        AMSF.from_pretrained(copy)


def test_weights_that_are_not_numbers_are_refused(copy):
    content = (path := copy / "gate.safetensors").read_bytes()
    header = 8 + int.from_bytes(content[:8], "little")
    path.write_bytes(content[:header].ljust(len(content), b"\xff"))
    with pytest.raises(AMSFError, match="gate.safetensors.*damaged"):
        AMSF.from_pretrained(copy)


def test_a_cut_off_vocabulary_is_noticed(copy):
    (copy / "vocabulary.txt").write_text("<unknown>\nthe\n")
    with pytest.raises(AMSFError, match="vocabulary.txt"):
        AMSF.from_pretrained(copy)


def test_a_newer_format_is_refused(copy):
    edit_config(copy, lambda config: config.update(format_version=99))
    with pytest.raises(AMSFError, match="format 99.*Upgrade"):
        AMSF.from_pretrained(copy)


def test_a_damaged_config_is_named(copy):
    edit_config(copy, lambda config: config.pop("architecture"))
    with pytest.raises(AMSFError, match="config.json is damaged"):
        AMSF.from_pretrained(copy)


def test_a_backbone_whose_folder_is_gone_is_named(copy, tmp_path):
    edit_config(copy, lambda config: config["architecture"].update(backbone=str(tmp_path / "gone")))
    with pytest.raises(AMSFError, match="Cannot load the backbone.*gone.*no such folder"):
        AMSF.from_pretrained(copy)


@pytest.mark.parametrize("name", ["yelpp", "./model", "/no/such/folder"])
def test_a_mistyped_name_is_not_downloaded(name):
    with pytest.raises(AMSFError, match=r"not a folder, nor a bundled name \(sentiment[^)]*\)\.$"):
        AMSF.from_pretrained(name)


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(AMSFError, match="not available"):
        AMSF.from_pretrained("yelp", device="cuda:99")


def test_bundled_models_keep_to_the_size_budget():
    sizes = [path.stat().st_size for folder in bundled_folders().values() for path in folder.rglob("*")]
    assert max(sizes) < 25e6 and sum(sizes) < 95e6  # the wheel's limit, before it is compressed


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_saved_model_is_whole_and_replaces_only_a_model(yelp, copy, tiny_folder, tmp_path):
    yelp.save_pretrained(tmp_path / "new" / "saved")
    assert contents(tmp_path / "new" / "saved") == contents(bundled_folders()["yelp"]) | {
        "editor.safetensors": (bundled_folders()["sentiment"] / "editor.safetensors").read_bytes()
    }, "the editor that it shares comes too"
    assert stored(tmp_path / "new" / "saved", "alpha", storage.weights_hash(tmp_path / "new" / "saved"))

    (tmp_path / "new" / "saved" / "notes.md").write_text("mine")
    AMSF.from_pretrained(copy).save_pretrained(tmp_path / "new" / "saved")
    assert contents(tmp_path / "new" / "saved") == contents(tiny_folder) | {"notes.md": b"mine"}
    with pytest.raises(AMSFError, match="other than an AMSF model"):
        yelp.save_pretrained(tmp_path / "new")


def test_saving_over_the_current_folder_leaves_nothing_of_the_old_model(copy, tiny_folder, monkeypatch):
    (copy / "ablations").mkdir()
    (copy / "ablations" / "attention.safetensors").write_bytes(b"old")
    monkeypatch.chdir(copy)
    AMSF.from_pretrained(tiny_folder).save_pretrained(".")
    assert contents(Path()) == contents(tiny_folder)


def test_a_push_that_the_plan_does_not_cover_says_so(tiny_folder, monkeypatch):
    api, response = create_autospec(HfApi), httpx.Response(402, request=httpx.Request("POST", "http://hub.invalid"))
    api.return_value.create_repo.side_effect = HfHubHTTPError("Payment required", response=response)
    monkeypatch.setattr(hub, "HfApi", api)
    with pytest.raises(AMSFError, match="Your plan does not include this"):
        hub.upload(tiny_folder, "someone/amsf", "space", "")


def test_a_save_that_fails_leaves_the_old_model(yelp, copy, tiny_folder, monkeypatch):
    def fill_the_disk(source, target, real=shutil.copyfile):
        if source.name.startswith("gate"):
            raise OSError("No space left on device")
        real(source, target)

    monkeypatch.setattr(shutil, "copyfile", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        yelp.save_pretrained(copy)
    assert contents(copy) == contents(tiny_folder) and list(copy.parent.iterdir()) == [copy]


def test_a_model_whose_files_have_gone_is_not_saved(copy, tmp_path):
    model = AMSF.from_pretrained(copy)
    (copy / "gate.safetensors").unlink()
    with pytest.raises(AMSFError, match="changed or gone"):
        model.save_pretrained(tmp_path / "other")


def test_a_pushed_model_loads_from_its_hub_id(tiny_folder, tmp_path, monkeypatch):
    api = create_autospec(HfApi)
    api.return_value.upload_folder.side_effect = lambda folder_path, **_: (
        shutil.copytree(folder_path, tmp_path / "hub") and api.commit
    )
    api.commit = type("Commit", (), {"commit_url": "the address"})
    monkeypatch.setattr(hub, "HfApi", api)
    assert AMSF.from_pretrained(tiny_folder).push_to_hub("someone/toy", private=True) == "the address"
    assert api.return_value.create_repo.call_args.kwargs["private"] is True
    assert contents(tmp_path / "hub") == contents(tiny_folder)

    download = create_autospec(storage.snapshot_download, return_value=tmp_path / "hub")
    monkeypatch.setattr(storage, "snapshot_download", download)
    assert AMSF.from_pretrained("someone/toy", revision="v1").styles == ("gloomy", "sunny")
    assert download.call_args.kwargs["revision"] == "v1"


def test_code_that_comes_with_a_backbone_is_not_run(copy, tmp_path):
    (backbone := tmp_path / "backbone").mkdir()
    classes = {"AutoConfig": "custom.Config", "AutoModelForMaskedLM": "custom.Model"}
    (backbone / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    (backbone / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    edit_config(copy, lambda config: config["architecture"].update(backbone=str(backbone)))
    with pytest.raises(AMSFError, match="Cannot load the backbone"):
        AMSF.from_pretrained(copy)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("decoder", ["editor", "search", "paper"])
@pytest.mark.parametrize("version", [1, 2])
def test_each_frozen_checkpoint_opens(version, decoder):
    """Never retrain or edit these fixtures: they stand for the models that users have saved."""
    folder = FIXTURES / f"format-{version}"
    result = AMSF.from_pretrained(folder).transfer("The soup was awful today.", decoder=decoder)
    assert (result.target, [word.text for word in result.words if word.edited]) == ("sunny", ["awful"])
    assert result.confidence > 0.5 > result.source_confidence
    assert stored(folder, "alpha", storage.weights_hash(folder)).rows[0]["alpha"] == 0.05


def test_a_format_1_checkpoint_keeps_its_options_its_study_and_its_files(tmp_path):
    model = AMSF.from_pretrained(FIXTURES / "format-1")
    text = "The soup was awful today."
    assert len(model.transfer(text, alpha=0.2, top_k=3).words[3].candidates) == 3
    assert model.transfer(text, keep=["awful"]).text == text
    assert model.transfer(text, overrides={3: "warm"}).text == "The soup was warm today."
    assert model.transfer(text, overrides={1: None}).words[1].edited
    model.save_pretrained(tmp_path / "saved")
    assert contents(tmp_path / "saved") == contents(FIXTURES / "format-1")
    study = stored(tmp_path / "saved", "alpha", storage.weights_hash(tmp_path / "saved"))
    assert {row["decoder"] for row in study.rows} == {"editor", "paper"} and "other systems" not in summary(study)[1]
