import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def test_requirements_txt_matches_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert listed == project["dependencies"] + project["optional-dependencies"]["kenlm"]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_python_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(examples), names)
    assert names["result"].status == "transferred"


def test_the_method_page_names_real_functions():
    named = re.findall(r"`(\w+/\w+\.py): (\w+)`", (ROOT / "docs/method.md").read_text("utf-8"))
    assert len(named) >= 15
    assert [name for path, name in named if f"def {name}(" not in (ROOT / "amsf" / path).read_text("utf-8")] == []
