"""One rank of `amsf train` under torchrun, which notes what it learns and what it writes."""

import hashlib
import json
import os
import sys
from pathlib import Path

from amsf.cli import main
from amsf.training.loop import Phase
from amsf.training.team import Team

folder = Path(sys.argv[1])
seen = {"weights": {}, "losses": [], "writes": 0}
run, average = Phase._run, Team.average


def run_and_note(phase, weights, *rest):
    run(phase, weights, *rest)
    content = b"".join(weight.detach().numpy().tobytes() for weight in weights.values())
    seen["weights"][phase.name] = hashlib.sha256(content).hexdigest()


def average_and_note(team, weights, loss):
    seen["losses"].append(loss.item())
    return average(team, weights, loss)


def count_writes(event, arguments):
    changes = (
        event in ("os.mkdir", "os.rename", "os.remove") or event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    )
    seen["writes"] += bool(changes and str(arguments[0]).startswith(str(folder / "model")))


Phase._run, Team.average = run_and_note, average_and_note
sys.addaudithook(count_writes)
code = main(sys.argv[2:])
(folder / f"{os.environ['RANK']}.json").write_text(json.dumps(seen))
sys.exit(code)
