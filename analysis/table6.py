"""Rebuilds a model's stored consistency study, the paper's Table 6.

python analysis/table6.py FOLDER --model yelp
"""

import argparse
from pathlib import Path

from amsf.studies.catalogue import rebuild

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a corpus folder")
    parser.add_argument("--model", required=True)
    parser.add_argument("--antonyms-name", default="English WordNet", help="what antonyms.tsv holds")
    print(rebuild("consistency", **vars(parser.parse_args())))
