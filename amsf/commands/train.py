"""amsf train"""

from argparse import Namespace

from amsf.training.run import train


def run(arguments: Namespace) -> None:
    train(**{name: value for name, value in vars(arguments).items() if name != "command"})
