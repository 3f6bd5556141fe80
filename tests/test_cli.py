import io
import json
import subprocess
import sys

from amsf.cli import main


def feed(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_one_text_is_printed_as_the_library_writes_it(sentiment, capsys):
    assert main(["transfer", "Our waiter was rude.", "--to", "Positive", "--alpha", "0.2", "--decoder", "paper"]) == 0
    assert capsys.readouterr().out == sentiment.transfer("Our waiter was rude.", alpha=0.2, decoder="paper").text + "\n"


def test_each_input_line_gives_one_line_of_json(monkeypatch, capsys):
    feed(monkeypatch, "\ufeffThe café was awful.\r\n\r\nWe arrived on Tuesday.".encode())
    assert main(["transfer", "--json"]) == 0
    results = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [result["status"] for result in results] == ["transferred", "skipped", "unchanged"]
    assert results[0]["source"] == "The café was awful."
    assert results[0]["words"][3]["candidates"][0].keys() == {"text", "probability"}


def test_errors_are_one_line(monkeypatch, capsys):
    assert main(["transfer", "Good.", "--to", "happy"]) == 1
    assert capsys.readouterr().err.splitlines()[-1].startswith("amsf: This model has no style 'happy'")
    feed(monkeypatch, "café".encode("cp1252"))
    assert main(["transfer"]) == 1
    assert "not UTF-8" in capsys.readouterr().err


def test_help_imports_no_torch():
    run = subprocess.run([sys.executable, "-X", "importtime", "-m", "amsf", "--help"], capture_output=True, text=True)
    assert "transfer" in run.stdout
    assert " torch" not in run.stderr
