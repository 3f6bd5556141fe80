import json
import shutil

import pytest

from amsf import AMSF, AMSFError
from amsf.bundled import bundled_folders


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


def test_a_backbone_that_cannot_be_had_names_the_cure(copy, tmp_path):
    edit_config(copy, lambda config: config["architecture"].update(backbone=str(tmp_path / "gone")))
    with pytest.raises(AMSFError, match="Cannot load the backbone.*network"):
        AMSF.from_pretrained(copy)


@pytest.mark.parametrize("name", ["yelpp", "./model", "/no/such/folder"])
def test_a_mistyped_name_is_not_downloaded(name):
    with pytest.raises(AMSFError, match=r"not a folder, nor a bundled name \(yelp[^)]*\)\.$"):
        AMSF.from_pretrained(name)


def test_a_device_that_is_not_there_is_named():
    with pytest.raises(AMSFError, match="not available"):
        AMSF.from_pretrained("yelp", device="cuda:99")


def test_bundled_models_keep_to_the_size_budget():
    sizes = [path.stat().st_size for folder in bundled_folders().values() for path in folder.iterdir()]
    assert max(sizes) < 25e6 and sum(sizes) < 90e6
