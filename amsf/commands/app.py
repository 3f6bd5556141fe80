"""amsf app"""

from argparse import Namespace

from amsf.ui.app import serve


def run(arguments: Namespace) -> None:
    address = {"server_name": arguments.host, "server_port": arguments.port, "share": arguments.share}
    serve([arguments.model], arguments.device, arguments.train, **address)
