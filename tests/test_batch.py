import csv
import json

import pytest

from amsf import AMSFError
from amsf.batch.job import Job, open_job
from amsf.batch.request import Request
from amsf.cli import main
from amsf.tables.cells import cell_text
from amsf.tables.reading import read_table
from amsf.transfer.rows import ADDED_COLUMNS

TEXTS = ["The soup was delicious.", "", "NA", "007", "=1+1", "Our waiter was rude.\nWe arrived on Tuesday."]


@pytest.fixture
def source(tmp_path):
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "Review", "goal"], *([f"0{n}", text, ""] for n, text in enumerate(TEXTS))])
    return tmp_path / "in.csv"


@pytest.fixture
def engine(sentiment, monkeypatch):
    monkeypatch.setattr("amsf.transfer.engine._CHUNK_TEXTS", 2)
    return sentiment._engine


def records(path):
    table = read_table(path)
    return [dict(zip(table.columns, map(cell_text, row), strict=True)) for row in table.rows()]


def complete(job):
    list(job.run())
    job.finish()


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.jsonl"])
def test_every_row_comes_back_in_order_and_accounted_for(source, sentiment, name, capsys):
    output = source.with_name(name)
    assert main(["batch", str(source), "-o", str(output)]) == 0
    rows = records(output)
    assert list(rows[0]) == ["id", "Review", "goal", *ADDED_COLUMNS]
    assert [row["id"] for row in rows] == ["00", "01", "02", "03", "04", "05"]
    guard = "'" * name.endswith("sv")
    assert [row["Review"] for row in rows] == [guard + text if text == "=1+1" else text for text in TEXTS]
    assert [rows[n]["amsf_status"] for n in (0, 1, 3, 5)] == ["transferred", "skipped", "unchanged", "transferred"]
    assert rows[5]["amsf_text"] == sentiment.transfer(TEXTS[5]).text
    assert rows[5]["amsf_edits"].startswith("rude → ") and "empty" in rows[1]["amsf_reason"]
    assert (rows[0]["amsf_target"], rows[1]["amsf_trust"]) == ("negative", "") and float(rows[0]["amsf_trust"]) > 0.8
    said = capsys.readouterr()
    assert "2 skipped" in said.out and "header in row 1, separated by commas" in said.err
    assert ("2 cells gained a '" in said.err) == bool(guard)
    assert {path.name for path in source.parent.iterdir()} == {"in.csv", name}


def test_targets_from_a_column(engine, tmp_path):
    (tmp_path / "in.csv").write_text(
        "text;Goal\nIt was awful.;Positive \nIt was awful.;negative\nIt was awful.;up\nIt was awful.;\n"
    )
    complete(Job(engine, Request(tmp_path / "in.csv", tmp_path / "out.csv", to_column="goal")))
    rows = records(tmp_path / "out.csv")
    assert [row["amsf_status"] for row in rows] == ["transferred", "unchanged", "skipped", "transferred"]
    assert "no style 'up'" in rows[2]["amsf_reason"]


def test_a_killed_job_leaves_no_output_and_resumes(engine, source):
    request = Request(source, source.with_name("out.csv"))
    complete(Job(engine, Request(source, source.with_name("unbroken.csv"))))
    next(Job(engine, request).run())
    with source.with_name("out.csv.amsf-progress").open("a") as journal:
        journal.write('["half a li')
    assert not request.output.exists()

    with pytest.raises(AMSFError, match="--resume"):
        Job(engine, request)
    with pytest.raises(AMSFError, match="another alpha"):
        Job(engine, Request(source, request.output, alpha=0.2), resume=True)
    resumed = Job(engine, request, resume=True)
    assert resumed.done == 2
    complete(resumed)
    assert request.output.read_bytes() == source.with_name("unbroken.csv").read_bytes()


def test_a_cancelled_job_keeps_the_rows_done(engine, source):
    job = Job(engine, Request(source, source.with_name("out.csv")))
    next(job.run())
    job.finish()
    rows = records(source.with_name("out.csv"))
    assert rows[0]["amsf_status"] == "transferred"
    assert ["cancelled" in row["amsf_reason"] for row in rows] == [False] * 2 + [True] * 4


def test_a_second_pass_keeps_the_earlier_columns(engine, source):
    complete(Job(engine, Request(source, source.with_name("once.csv"))))
    complete(Job(engine, Request(source.with_name("once.csv"), source.with_name("twice.csv"))))
    once, twice = records(source.with_name("once.csv")), records(source.with_name("twice.csv"))
    assert twice[0].items() >= once[0].items() and twice[0]["amsf_text_2"] == once[0]["amsf_text"]


def test_the_input_is_never_overwritten(engine, source):
    source.with_name("link.csv").symlink_to(source)
    for output in (source, source.with_name("link.csv")):
        with pytest.raises(AMSFError, match="overwrite the input"):
            Job(engine, Request(source, output))


def test_too_many_rows_are_refused_before_any_work(engine, source, monkeypatch):
    monkeypatch.setattr("amsf.batch.request.MAX_ROWS", 5)
    with pytest.raises(AMSFError, match="more than 5 rows"):
        Job(engine, Request(source, source.with_name("out.csv")))
    assert list(source.parent.iterdir()) == [source]


def test_missing_values_and_nested_fields_come_back_as_they_were(engine, tmp_path):
    records = [{"visit": {"said": said}} for said in ["The soup was awful.", "N/A", "None", "#N/A", float("nan")]]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    complete(Job(engine, Request(tmp_path / "in.jsonl", tmp_path / "out.jsonl")))
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert list(rows[0]) == ["visit", *ADDED_COLUMNS]
    assert [row["amsf_status"] for row in rows] == ["transferred", *["skipped"] * 4]
    assert [row["amsf_text"] for row in rows[1:4]] == ["N/A", "None", "#N/A"]


def test_the_command_writes_commas_unless_asked_to_keep_the_separator(tmp_path):
    (tmp_path / "in.csv").write_text("Preis;Text\n+1 2,50;The soup was awful.\n")
    command = ["batch", str(tmp_path / "in.csv"), "-o", str(output := tmp_path / "out.csv")]
    assert main(command) == 0 and '"\'+1 2,50",The soup' in output.read_text("utf-8")
    assert main([*command, "--keep-separator", "--raw"]) == 0
    assert output.read_text("utf-8").startswith("Preis;Text;amsf_text;") and '"+1 2,50";' in output.read_text("utf-8")


def test_a_second_job_for_one_output_is_refused(engine, source, capsys):
    output = source.with_name("out.csv")
    with open_job(engine, Request(source, output)) as job:
        next(job.run())
        assert main(["batch", str(source), "-o", str(output), "--resume"]) == 1
        assert "Another job is writing out.csv" in capsys.readouterr().err
        complete(job)
    assert [row["id"] for row in records(output)] == ["00", "01", "02", "03", "04", "05"]


@pytest.mark.parametrize("damage", [b"\xff\xfe\n", b"[]\n", b"7\n"])
def test_a_damaged_progress_file_is_named(engine, source, damage):
    request = Request(source, source.with_name("out.csv"))
    next(Job(engine, request).run())
    with source.with_name("out.csv.amsf-progress").open("ab") as journal:
        journal.write(damage)
    with pytest.raises(AMSFError, match="Line 4 .* is damaged"):
        Job(engine, request, resume=True)
