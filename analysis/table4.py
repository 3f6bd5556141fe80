"""Rebuilds a model's stored masks study, the paper's Table 4.

python analysis/table4.py FOLDER --model yelp
"""

import argparse
from pathlib import Path

from amsf.studies.catalogue import rebuild

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a corpus folder")
    parser.add_argument("--model", required=True)
    print(rebuild("masks", **vars(parser.parse_args())))
