"""The `amsf` command. Each subcommand imports what it needs, so that `--help` loads no torch."""

import argparse
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from amsf.bundled import DEFAULT_MODEL
from amsf.errors import AMSFError
from amsf.transfer.options import DECODERS
from amsf.transfer.results import Status


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    try:
        arguments.run(arguments)
    except BrokenPipeError:  # as in `amsf transfer < texts | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (AMSFError, OSError) as error:
        print(f"amsf: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="amsf", description="Change a text's style by changing as few words as possible."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    device = argparse.ArgumentParser(add_help=False)
    device.add_argument("--device", help="cuda, mps or cpu (default: the best one present)")
    model = argparse.ArgumentParser(add_help=False, parents=[device])
    model.add_argument(
        "--model", default=DEFAULT_MODEL, help="a bundled name, a folder or a Hub id (default: %(default)s)"
    )
    decoding = argparse.ArgumentParser(add_help=False, parents=[model])
    decoding.add_argument(
        "--alpha", type=_alpha, default="auto", help="the most that is masked: 0 to 1, or auto (default)"
    )
    decoding.add_argument("--decoder", choices=DECODERS, default="search", help="default: %(default)s")

    app = commands.add_parser("app", parents=[model], help="open the browser app")
    app.set_defaults(run=_app)

    transfer = commands.add_parser(
        "transfer", parents=[decoding], help="rewrite one text, or lines from standard input"
    )
    transfer.add_argument("text", nargs="?", metavar="TEXT", help="left out, or -, reads standard input")
    transfer.add_argument("--to", metavar="STYLE", help="default: the opposite of the text's own")
    transfer.add_argument(
        "--keep", action="append", default=[], metavar="PHRASE", help="leave as it is; may be repeated"
    )
    transfer.add_argument("--json", action="store_true", help="print each whole result as one line of JSON")
    transfer.set_defaults(run=_transfer)

    batch = commands.add_parser("batch", parents=[decoding], help="rewrite a column of a table")
    batch.add_argument("input", type=Path, metavar="IN", help="a .csv, .tsv, .xlsx, .jsonl or .txt file")
    batch.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="its ending sets its format")
    batch.add_argument("--column", metavar="NAME", help="the column of texts (default: the likeliest)")
    batch.add_argument("--to", metavar="STYLE", help="default: the opposite of each row's own")
    batch.add_argument("--to-column", metavar="NAME", help="a column that holds each row's target style")
    batch.add_argument("--encoding", help="for a file that is not UTF-8, UTF-16 or Windows-1252")
    batch.add_argument("--resume", action="store_true", help="carry on with a job that was stopped")
    batch.set_defaults(run=_batch)

    train = commands.add_parser("train", parents=[device], help="train a model on a corpus folder or a table")
    train.add_argument("data", type=Path, metavar="DATA", help="a folder with two train.STYLE.txt files, or a table")
    train.add_argument("--column", metavar="NAME", help="a table's column of texts")
    train.add_argument("--label-column", metavar="NAME", help="a table's column of the two labels")
    train.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    train.add_argument("--preset", choices=("tiny", "cpu", "paper"), default="cpu", help="default: %(default)s")
    train.add_argument("--from", dest="parent", metavar="MODEL", help="start from this model, not from the backbone")
    train.add_argument("--config", type=Path, metavar="FILE", help="JSON settings that replace the preset's")
    train.add_argument("--seed", type=int, help="default: 0")
    train.add_argument("--resume", action="store_true", help="carry on with the unfinished run in FOLDER")
    train.set_defaults(run=_train)

    evaluate = commands.add_parser("evaluate", parents=[decoding], help="score a model, or any system's output files")
    evaluate.add_argument("--data", type=Path, required=True, metavar="FOLDER", help="a corpus folder")
    evaluate.add_argument(
        "--outputs",
        type=Path,
        nargs="+",
        metavar="STEM",
        help="score STEM.STYLE.txt, named by source style, not a model",
    )
    evaluate.add_argument("--split", choices=("test", "dev"), default="test", help="default: %(default)s")
    evaluate.add_argument("--save", type=Path, metavar="STEM", help="also write the model's outputs to STEM.STYLE.txt")
    evaluate.add_argument("--json", action="store_true", help="print JSON, not a table")
    evaluate.set_defaults(run=_evaluate)
    return parser


def _alpha(text: str) -> float | str:
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be a number from 0 to 1, or auto, not {text!r}") from None


def _app(arguments: argparse.Namespace) -> None:
    from amsf.ui.app import build_app, launch

    launch(build_app([arguments.model], arguments.device))


def _transfer(arguments: argparse.Namespace) -> None:
    from amsf.transfer.model import AMSF

    model = AMSF.from_pretrained(arguments.model, arguments.device)
    options = {name: getattr(arguments, name) for name in ("to", "alpha", "decoder", "keep")}
    if arguments.text not in (None, "-"):
        results = iter([model.transfer(arguments.text, **options)])
    elif sys.stdin.isatty():  # a person waits for each answer
        results = (model.transfer(line, **options) for line in _input_lines())
    else:
        results = model.transfer_many(_input_lines(), **options)
    for number, result in enumerate(results, 1):
        print(json.dumps(asdict(result), ensure_ascii=False) if arguments.json else result.text, flush=True)
        if not arguments.json and result.status is not Status.TRANSFERRED and result.source.strip():
            print(f"amsf: text {number} is {result.status}. {result.reason}", file=sys.stderr)


def _input_lines() -> Iterator[str]:
    try:
        for line in io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig"):
            yield line.rstrip("\n")
    except UnicodeDecodeError as error:
        raise AMSFError("Standard input is not UTF-8. Save or convert it as UTF-8.") from error


def _batch(arguments: argparse.Namespace) -> None:
    from amsf.batch.job import ADDED_COLUMNS, Job, Request
    from amsf.progress import TerminalReport
    from amsf.transfer.engine import Engine

    names = ("input", "output", "column", "to", "to_column", "alpha", "decoder", "encoding")
    request = Request(*(getattr(arguments, name) for name in names))
    job = Job(Engine.load(arguments.model, arguments.device), request, arguments.resume)
    print(f"Rewriting column {job.table.columns[job.column]!r}. If it is stopped, add --resume.", file=sys.stderr)
    if tuple(job.added_columns) != ADDED_COLUMNS:
        print(f"The table has earlier results, so the new columns are {', '.join(job.added_columns)}.", file=sys.stderr)
    report = TerminalReport()
    for _ in job.run():
        report("rows", job.done, job.total, {})
    job.finish()
    print(f"Wrote {arguments.output}: {', '.join(f'{job.statuses[status]:,} {status}' for status in Status)}.")


def _evaluate(arguments: argparse.Namespace) -> None:
    from amsf.evaluation.outputs import model_outputs, read_outputs, save_outputs
    from amsf.evaluation.report import evaluate
    from amsf.tables.corpus import read_split

    sources = read_split(arguments.data, arguments.split)
    if arguments.outputs and arguments.save:
        raise AMSFError("--save writes a model's outputs, and --outputs runs no model. Use one of them.")
    if arguments.outputs:
        names = [stem.name for stem in arguments.outputs]
        names = names if len(set(names)) == len(names) else list(map(str, arguments.outputs))
        systems = {name: read_outputs(stem, sources) for name, stem in zip(names, arguments.outputs, strict=True)}
    else:
        outputs = model_outputs(arguments.model, arguments.device, sources, arguments.alpha, arguments.decoder)
        if arguments.save:
            save_outputs(arguments.save, sources, outputs)
        systems = {arguments.model: outputs}
    report = evaluate(arguments.data, arguments.split, systems)
    print(json.dumps(asdict(report), indent=2, ensure_ascii=False) if arguments.json else report.table())


def _train(arguments: argparse.Namespace) -> None:
    from amsf.checkpoint import locate, read_config
    from amsf.devices import choose_device
    from amsf.progress import TerminalReport
    from amsf.training.corpus import read_corpus
    from amsf.training.pipeline import check_output, train
    from amsf.training.presets import PRESETS
    from amsf.training.settings import with_changes

    settings = PRESETS[arguments.preset]()
    if arguments.parent:
        architecture = read_config(locate(arguments.parent)).architecture
        settings = replace(settings, parent=arguments.parent, architecture=architecture)
    if arguments.config:
        settings = with_changes(settings, arguments.config)
    if arguments.seed is not None:
        settings = replace(settings, seed=arguments.seed)
    device = choose_device(arguments.device)
    check_output(arguments.output, arguments.resume)
    corpus = read_corpus(arguments.data, arguments.column, arguments.label_column)
    counts = " and ".join(f"{len(own):,} {style}" for style, own in zip(corpus.styles, corpus.train, strict=True))
    print(f"Training on {counts} sentences, on {device}. If it is stopped, add --resume.", file=sys.stderr)
    train(corpus, arguments.output, settings, device, TerminalReport())
    print(f"Saved {arguments.output}. Try it: amsf app --model {arguments.output}")
