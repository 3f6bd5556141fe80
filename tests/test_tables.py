import csv
import datetime
import gzip
import json
import zipfile

import openpyxl
import pytest

from amsf import AMSFError
from amsf.tables import reading
from amsf.tables.columns import find_column, propose_text_column
from amsf.tables.corpus import training_texts
from amsf.tables.reading import read_table
from amsf.tables.writing import write_table

CLEAN = [["id", "Review"], ["007", "Café was “awful”, really; truly"], ["NA", "Two\nlines"], ["-3", "Good"]]
QUOTED = 'id{0}Review\n007{0}"Café was “awful”, really; truly"\nNA{0}"Two\nlines"\n-3{0}Good\n'


def read(tmp_path, content, name="in.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    table = read_table(path, **options)
    return [table.columns, *table.rows()]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("above", ["", "Reviews\n\n", "\n\nOur reviews, March 2026\n", "Export{0}\n{0}\n"])
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, separator, encoding, above):
    assert read(tmp_path, (above + QUOTED).format(separator).encode(encoding), "Reviews.v2.CSV") == CLEAN


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_line_ends(tmp_path, end):
    assert read(tmp_path, f"id,text{end}1,Good{end}2,Bad") == [["id", "text"], ["1", "Good"], ["2", "Bad"]]


@pytest.mark.parametrize("header", ["text", "Opinion"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Great food, rude staff.", "Cold, wet."],
        ["Good; cheap", "Bad; dear", "So so; fine"],
        ["Great!", "", "NA", "007", "=1+1"],
        ['"Fresh" fish, they say.', "Fine."],
    ],
)
def test_one_column_stays_one_column(tmp_path, header, lines):
    assert read(tmp_path, "\n".join([header, *lines])) == [[header], *([line] for line in lines)]


def test_sentences_with_no_header_lose_no_row(tmp_path):
    lines = ["Great food, rude staff.", "Cold soup, warm beer."]
    assert read(tmp_path, "\n".join(lines)) == [["text"], *([line] for line in lines)]


def test_a_txt_is_lines_unless_a_column_is_named(tmp_path):
    assert read(tmp_path, "id\ttext\n1\tGood\n", "in.txt") == [["text"], ["id\ttext"], ["1\tGood"]]
    assert read(tmp_path, "id\ttext\n1\tGood\n", "in.txt", column=" TEXT") == [["id", "text"], ["1", "Good"]]


def test_gzip_and_a_named_encoding(tmp_path):
    content = gzip.compress("text,n\nПлохо,1\n".encode("cp1251"))
    assert read(tmp_path, content, "in.csv.gz", encoding="cp1251")[1] == ["Плохо", "1"]


def test_columns_are_found_and_proposed(tmp_path):
    (tmp_path / "in.csv").write_text("name, What They Said ,stars\nAl Bo,The soup was far too cold,1\n")
    table = read_table(tmp_path / "in.csv")
    assert propose_text_column(table) == find_column(table, "what they said") == 1
    with pytest.raises(AMSFError, match="no column 'text'. It has: 'name'"):
        find_column(table, "text")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", "", "is empty"),
        ("in.csv", "id,text\n1,Good\n2,Cold, wet\n3,Bad\n", "Line 3 .* 3 cells, but the header has 2"),
        ("in.csv", 'id,text\n1,"Good\n2,Bad\n', "Line 2 .* quote that is not closed"),
        ("in.csv", "a,b;c\n1,2;3\n", "could be separated by"),
        pytest.param("in.csv", "id,text\n1," + "x" * 1_100_000, "limit", id="long cell"),
        ("in.jsonl", '{"text": "Good"}\n{"text": \n', "Line 2 .* not JSON"),
        ("in.xlsx", "id,text\n", "not an xlsx workbook"),
        ("in.pdf", "x", "save it as one of"),
        ("in.csv.gz", gzip.compress(b"id,text\n1,Good\n")[:-9], "cut off"),
    ],
)
def test_a_broken_file_is_refused_by_cause(tmp_path, name, content, message):
    with pytest.raises(AMSFError, match=message):
        read(tmp_path, content, name)


def test_a_workbook_that_unpacks_to_far_more_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "in.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2**22)
    with pytest.raises(AMSFError, match="unpacks to 4 MB"):
        read_table(tmp_path / "in.xlsx")


def test_a_workbook_keeps_its_types_under_a_title(tmp_path):
    rows = [["id", "when", "text"], ["007", datetime.datetime(2026, 1, 2), "Good"], [None] * 3, [-3.5, None, "=1+1"]]
    book = openpyxl.Workbook()
    for row in [["Our reviews"], [], *rows]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    table = read_table(tmp_path / "in.xlsx")
    assert [table.columns, *table.rows()] == rows


def test_no_cell_is_written_as_a_formula(tmp_path):
    row = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =1", "-3.5", "007", -4]
    for name in ("out.csv", "out.xlsx"):
        write_table(tmp_path / name, ["=a", *"bcdefgh"], [row], text_column=0)
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf'=a,")
    [_, written] = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert written == ["'=1+1", "'+cmd", "'-2+3", "'@SUM(A1)", "' =1", "-3.5", "007", "-4"]
    header, cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert [cell.value for cell in cells] == row
    assert {cell.data_type for cell in (*header, *cells[:-1])} == {"s"}


def test_json_lines_come_back_as_they_went(tmp_path):
    records = [{"text": "Good", "tags": ["a", {"b": None}]}, {"text": None, "id": 2**60}]
    columns, *rows = read(tmp_path, "\n".join(map(json.dumps, records)), "in.jsonl")
    write_table(tmp_path / "out.jsonl", columns, rows, text_column=0)
    assert list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())) == records


def test_a_label_is_one_however_it_is_typed(tmp_path):
    rows = ["text,label", "One.,poli", " Two., POLI", "Three.,fâché", "Four.,fa\u0302che\u0301"]
    (tmp_path / "in.csv").write_text("\n".join(rows), "utf-8")
    assert training_texts(tmp_path / "in.csv") == {"fâché": ["Three.", "Four."], "poli": ["One.", "Two."]}
