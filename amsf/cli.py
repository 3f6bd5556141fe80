"""The `amsf` command's arguments. Its work is in `amsf.commands`, imported on demand, so `--help` loads no torch."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from amsf.bundled import DEFAULT_MODEL, STUDIED_MODEL
from amsf.errors import AMSFError
from amsf.tables.table import SEPARATORS
from amsf.transfer.options import DECODER_ALIASES, DECODERS

_PRESETS = ("tiny", "cpu", "paper", "paper-learnable", "paper-imdb", "paper-imdb-learnable")
_MODEL_HELP = "a bundled name, a folder or a Hub id (default: %(default)s)"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a redirected stream its legacy code page, which has no emoji and no α.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    try:
        import_module(f"amsf.commands.{arguments.command}").run(arguments)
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
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    device = argparse.ArgumentParser(add_help=False)
    device.add_argument("--device", help="cuda, mps or cpu (default: the best one present)")
    model = argparse.ArgumentParser(add_help=False, parents=[device])
    model.add_argument("--model", default=DEFAULT_MODEL, help=_MODEL_HELP)
    decoding = argparse.ArgumentParser(add_help=False)
    decoding.add_argument(
        "--alpha", type=_alpha, default="auto", help="the most that is masked: 0 to 1, or auto (default)"
    )
    decoding.add_argument(
        "--decoder", choices=(*DECODERS, *DECODER_ALIASES), default="editor", help="default: editor; search is the same"
    )

    rewriting = argparse.ArgumentParser(add_help=False, parents=[model, decoding])
    rewriting.add_argument(
        "--keep", action="append", default=[], metavar="PHRASE", help="leave as it is; may be repeated"
    )
    rewriting.add_argument("--n", type=int, default=1, help="up to this many different rewrites of each text")
    labels = argparse.ArgumentParser(add_help=False)
    labels.add_argument("--column", metavar="NAME", help="the column of texts (default: the likeliest)")
    labels.add_argument("--label-column", metavar="NAME", help="turn each row away from its label in this column")
    labels.add_argument("--label-map", metavar="MAP", help='what the labels mean, as in "1=negative,2=positive"')

    app = commands.add_parser("app", parents=[model], help="open the browser app")
    app.add_argument("--host", help="the address to listen on (default: this machine only)")
    app.add_argument("--port", type=int, help="default: the first free one from 7860")
    app.add_argument("--share", action="store_true", default=None, help="also make a public link, through Gradio")
    app.add_argument(
        "--train", action=argparse.BooleanOptionalAction, help="offer the Train tab (default: unless the app is public)"
    )

    transfer = commands.add_parser(
        "transfer", parents=[rewriting], help="rewrite one text, or lines from standard input"
    )
    transfer.add_argument("text", nargs="?", metavar="TEXT", help="left out, or -, reads standard input")
    transfer.add_argument("--to", metavar="STYLE", help="default: the opposite of the text's own")
    transfer.add_argument("--json", action="store_true", help="print each whole result as one line of JSON")

    batch = commands.add_parser("batch", parents=[rewriting, labels], help="rewrite a column of a table")
    batch.add_argument("input", type=Path, metavar="IN", help="a .csv, .tsv, .xlsx, .jsonl, .parquet or .txt file")
    batch.add_argument("-o", "--output", type=Path, required=True, metavar="OUT", help="its ending sets its format")
    batch.add_argument("--to", metavar="STYLE", help="default: the opposite of each row's own")
    batch.add_argument("--to-column", metavar="NAME", help="a column that holds each row's target style")
    batch.add_argument(
        "--min-trust", type=float, default=0.0, metavar="P", help="leave less trusted rewrites out of amsf_text"
    )
    batch.add_argument(
        "--sheet", action="append", default=[], metavar="NAME", help="may be repeated (default: those with the texts)"
    )
    batch.add_argument("--header-row", type=int, metavar="N", help="counted from 1; 0 if there is no header")
    batch.add_argument("--separator", choices=SEPARATORS, help="none is one column (default: detected)")
    batch.add_argument("--encoding", help="for a file that is not UTF-8, UTF-16 or Windows-1252")
    batch.add_argument("--replace-bad-bytes", action="store_true", help="read what the encoding lacks as U+FFFD")
    batch.add_argument("--keep-separator", action="store_true", help="write a .csv with the input's separator")
    batch.add_argument("--raw", action="store_true", help="write CSV for programs: nothing guards against formulas")
    batch.add_argument("--resume", action="store_true", help="carry on with a job that was stopped")

    probe = commands.add_parser("probe", parents=[model, labels], help="test a classifier on trusted flips")
    probe.add_argument("table", type=Path, metavar="TABLE")
    probe.add_argument("--classifier", required=True, metavar="MODEL", help="a transformers model: a Hub id or folder")
    probe.add_argument("--min-trust", type=float, default=0.8, metavar="P", help="default: %(default)s")
    probe.add_argument("-o", "--output", type=Path, metavar="FILE", help="also write every failing pair there")
    probe.add_argument("--json", action="store_true", help="print the whole report as JSON")

    pairs = commands.add_parser("pairs", parents=[device], help="have a chat model write example pairs")
    pairs.add_argument("data", type=Path, metavar="DATA", help="a table or text file, or a corpus folder")
    pairs.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="for `amsf train --pairs`")
    pairs.add_argument("--teacher", required=True, metavar="MODEL", help="a Hub id or folder, or the server's model")
    pairs.add_argument("--server", metavar="URL", help="an OpenAI-compatible API; its key is read from OPENAI_API_KEY")
    pairs.add_argument("--to", metavar="STYLE", help="the style to write (default: the other of DATA's two labels)")
    pairs.add_argument("--describe", default="", metavar="TEXT", help="one line on what the styles are")
    pairs.add_argument("--column", metavar="NAME", help="the column of texts (default: the likeliest)")
    pairs.add_argument("--label-column", metavar="NAME", help="the column of the two labels")
    pairs.add_argument("--limit", type=int, metavar="N", help="ask for a sample of this many sentences")
    pairs.add_argument("--resume", action="store_true", help="carry on with a job that was stopped")

    train = commands.add_parser(
        "train", parents=[device], help="train a model on labelled texts, on example pairs, or on both"
    )
    train.add_argument(
        "data", type=Path, nargs="?", metavar="DATA", help="a folder with two train.STYLE.txt files, or a table"
    )
    train.add_argument("--pairs", type=Path, metavar="FILE", help="a table with the columns text, rewrite and target")
    train.add_argument("--column", metavar="NAME", help="a table's column of texts")
    train.add_argument("--label-column", metavar="NAME", help="a table's column of the two labels")
    train.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    train.add_argument("--preset", choices=_PRESETS, default="cpu", help="sizes and schedules (default: %(default)s)")
    train.add_argument(
        "--method",
        choices=("full", "paper", "printed"),
        default="full",
        help="paper leaves out our editor, and printed also our repairs to the losses (default: %(default)s)",
    )
    train.add_argument(
        "--only",
        choices=("discriminator", "gate", "cloze", "styled", "editor"),
        action="append",
        default=[],
        help="with --from: run this phase, and keep the rest; may be repeated",
    )
    train.add_argument("--from", dest="parent", metavar="MODEL", help="start from this model, not from the backbone")
    train.add_argument("--to", metavar="STYLE", help="learn to write only this style (default: both)")
    train.add_argument(
        "--keep-meaning", action="store_true", help="for styles that are not opposites, such as rude and polite"
    )
    train.add_argument("--ablations", action="store_true", help="also train the variants that the studies compare")
    train.add_argument("--config", type=Path, metavar="FILE", help="JSON settings that replace the preset's")
    train.add_argument("--seed", type=int, help="default: 0")
    train.add_argument("--resume", action="store_true", help="carry on with the unfinished run in FOLDER")

    evaluate = commands.add_parser(
        "evaluate", parents=[device, decoding], help="score models, or any system's output files"
    )
    evaluate.add_argument("--model", action="append", help=f"may be repeated (default: {DEFAULT_MODEL})")
    evaluate.add_argument("--data", type=Path, required=True, metavar="FOLDER", help="a corpus folder")
    evaluate.add_argument(
        "--outputs",
        type=Path,
        nargs="+",
        metavar="STEM",
        help="score STEM.STYLE.txt, named by source style",
    )
    evaluate.add_argument("--split", choices=("test", "dev"), default="test", help="default: %(default)s")
    evaluate.add_argument("--save", type=Path, metavar="STEM", help="also write the model's outputs to STEM.STYLE.txt")
    evaluate.add_argument("--json", action="store_true", help="print JSON, not a table")

    study = commands.add_parser("study", parents=[device], help="print one of the paper's studies, or run it anew")
    study.add_argument("--model", default=STUDIED_MODEL, help=_MODEL_HELP)
    study.add_argument("name", choices=("alpha", "diversity", "consistency", "masks"))
    study.add_argument("--data", type=Path, metavar="FOLDER", help="run it on this folder's test.STYLE.txt files")
    study.add_argument("-o", "--output", type=Path, metavar="FOLDER", help="also write its tables and figures there")
    study.add_argument("--json", action="store_true", help="print every table as JSON")

    data = commands.add_parser("data", help="download one of the paper's corpora")
    data.add_argument("name", choices=("yelp", "imdb"))
    data.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")

    space = commands.add_parser("space", help="write a Hugging Face Space")
    space.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty folder")
    space.add_argument("--model", action="append", help="a model to offer; may be repeated (default: the bundled ones)")
    space.add_argument("--zerogpu", action="store_true", help="for ZeroGPU hardware, not a CPU")
    space.add_argument("--push", metavar="OWNER/NAME", help="also upload it")
    return parser


def _alpha(text: str) -> float | str:
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be a number from 0 to 1, or auto, not {text!r}") from None
