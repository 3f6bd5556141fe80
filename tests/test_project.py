import io
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from amsf.bundled import bundled_folders
from amsf.cli import _parser, main
from amsf.training.presets import cpu
from amsf.training.settings import with_changes

ROOT = Path(__file__).parent.parent


def test_requirements_txt_matches_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert listed == project["dependencies"] + project["optional-dependencies"]["kenlm"]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/editor.md", "docs/polite.md"])
def test_the_manuals_python_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(examples), names)
    assert names["result"].status == "transferred"


def test_the_counterfactual_examples_run():
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/counterfactuals.md").read_text("utf-8"), re.DOTALL)
    exec(example, names := {})
    assert list(names["flips"].amsf_target) == ["positive", "negative"]
    assert list(names["dataset"]["flip"]) == list(names["flips"].amsf_text)
    assert list(names["report"].failures.text) == ["The screen is dim."]


def test_the_method_page_names_real_functions():
    named = re.findall(r"`(\w+/\w+\.py): (\w+)`", (ROOT / "docs/method.md").read_text("utf-8"))
    assert len(named) >= 15
    assert [name for path, name in named if f"def {name}(" not in (ROOT / "amsf" / path).read_text("utf-8")] == []


def test_the_manuals_shell_examples_run(tmp_path, monkeypatch, capsys):
    [block] = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/command-line.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"The soup was cold.\n")))
    for line in block.splitlines():
        assert main(shlex.split(line.partition(" < ")[0])[1:]) == 0
        assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_a_pages_commands_parse_and_its_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        for command in re.findall(r"(?:^|&& |-m )amsf ([^&<#\n]*)", block, re.MULTILINE):
            _parser().parse_args(shlex.split(command))
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.skipif(sys.platform == "win32", reason="the recipe is a shell script")
@pytest.mark.parametrize("name", bundled_folders())
def test_every_step_of_a_bundled_models_recipe_is_a_valid_command(name, tmp_path):
    for program in ("amsf", "python"):
        (tmp_path / program).write_text('#!/bin/sh\nprintf "%s\\t" "${0##*/}" "$@"; echo\n')
        (tmp_path / program).chmod(0o755)
    environment = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    command = [ROOT / "analysis/rebuild.sh", name, "pairs.csv", "corpus"]
    lines = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).splitlines()
    steps = [_parser().parse_args(line.strip().split("\t")[1:]) for line in lines if line.startswith("amsf\ttrain")]
    settings = [with_changes(cpu(), step.config) for step in steps if step.config]
    assert steps and len(settings) == len(list(ROOT.glob(f"analysis/settings/{name}-*.json")))
