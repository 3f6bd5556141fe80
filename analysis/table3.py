"""Rebuilds a model's stored α study, the paper's Table 3.

python analysis/table3.py FOLDER --model yelp
"""

import argparse
from pathlib import Path

from amsf.studies.catalogue import rebuild

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a corpus folder")
    parser.add_argument("--model", required=True)
    print(rebuild("alpha", **vars(parser.parse_args())))
