"""amsf pairs"""

from argparse import Namespace

from amsf.errors import AMSFError
from amsf.training.pair_writing import PairJob, write_pairs


def run(arguments: Namespace) -> None:
    faults = write_pairs(PairJob(**{name: value for name, value in vars(arguments).items() if name != "command"}))
    written = faults.pop("", 0)
    dropped = f" Dropped: {'; '.join(f'{count:,} {fault}' for fault, count in faults.most_common())}." * bool(faults)
    if not written:
        raise AMSFError(f"No reply was a rewrite.{dropped} Try a larger teacher, or another description.")
    print(f"Wrote {written:,} model-written pairs to {arguments.output}.{dropped} Read some before you train on them.")
