"""Rebuilds a model's stored masks study, the paper's Table 4.

python analysis/table4.py FOLDER --model yelp
"""

import argparse
from pathlib import Path

from amsf.studies.catalogue import rebuild

MARKS = "SemEval 2014–16. The gate's settings were chosen on these very sentences, which flatters it"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a corpus folder")
    parser.add_argument("--model", required=True)
    parser.add_argument("--marks-name", default=MARKS, help="what opinion-words.jsonl holds")
    print(rebuild("masks", **vars(parser.parse_args())))
