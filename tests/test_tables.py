import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amsf import AMSFError
from amsf.tables.columns import find_column, propose_text_column
from amsf.tables.corpus import training_texts
from amsf.tables.reading import read_table
from amsf.tables.table import ReadOptions
from amsf.tables.writing import CsvStyle, write_table

CLEAN = [["id", "Review"], ["007", "Café was “awful”, really; truly"], ["NA", "Two\nlines"], ["-3", "Good"]]
QUOTED = 'id{0}Review\n007{0}"Café was “awful”, really; truly"\nNA{0}"Two\nlines"\n-3{0}Good\n'


def table_of(tmp_path, content, name="in.csv", column=None, **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, column, ReadOptions(**options))


def read(*arguments, **options):
    table = table_of(*arguments, **options)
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


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("n,said,kind\n1,Flat beer,gripe\n2,Long wait,gripe\n3,Nice view,comment\n", ["n", "said", "kind"], 3),
        ("said,kind\nFlat beer,gripe\n\nNice view,comment\nLong wait,gripe\n", ["said", "kind"], 4),
        ("The beer was flat.\t0\nNice view.\t1\nLong wait.\t0\n", ["column_1", "column_2"], 3),
        ("Flat beer,bad\nNice view,good\nLong wait,bad\n", ["column_1", "column_2"], 3),
        ("Flat beer\nNice view\nLong wait\n", ["text"], 3),
        ("Guest comments\nNice view\nLong wait\n", ["Guest comments"], 2),
        ("verdict,\nFlat beer.,0\nNice view.,1\n", ["verdict", ""], 2),
        ("No,Verdict,,\n1,Flat beer.,x,y\n2,Nice view.,x,y\n", ["No", "Verdict", "", ""], 2),
        (",said\n0,Flat beer\n1,Nice view\n", ["", "said"], 2),
        ("When,Please tell us why.\n2026-01-02,Flat beer\n2026-01-03,Nice\n", ["When", "Please tell us why."], 2),
        ("Survey,\nNo,Said\n1,Flat beer\n2,Nice view\n", ["No", "Said"], 2),
        ('n, said, stars\n1, "Nice view, flat beer", 3\n2, "Long wait", 1\n', ["n", "said", "stars"], 2),
    ],
)
def test_the_first_row_is_the_header_unless_it_plainly_is_not(tmp_path, content, columns, rows):
    table = table_of(tmp_path, content)
    assert (table.columns, len(list(table.rows()))) == (columns, rows)


def test_what_was_decided_is_said_and_can_be_changed(tmp_path):
    content = b"Spring survey;\nMade in May;\n;\nNo;Said\n1;Flat beer, again\n"
    said = "header in row 4, 2 rows above it passed over, separated by semicolons, encoding utf-8"
    assert str(table_of(tmp_path, content, encoding="UTF8").layout) == said
    assert read(tmp_path, content, header_row=2)[0] == ["Made in May", ""]
    assert len(read(tmp_path, content, header_row=0)) == 6
    assert read(tmp_path, content, header_row=4, separator="none") == [["No;Said"], ["1;Flat beer, again"]]
    assert table_of(tmp_path, "text\nTrès mal\n".encode("cp1252")).layout.encoding == "cp1252"


CELLS = st.lists(
    st.sampled_from(["cold", "Nice view", "text", "comment", "7", "N/A", ".", ",", ";", '"', "'", "\n", "é", " ", "|"]),
    max_size=5,
).map(" ".join)


@settings(max_examples=120)
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_every_row_comes_back_in_order_with_its_cells(tmp_path_factory, cells, separator):
    rows = [["code", "said", "note"], *([f"r{number}", *texts] for number, texts in enumerate(cells))]
    csv.writer(file := io.StringIO(newline=""), delimiter=separator).writerows(rows)
    folder = tmp_path_factory.getbasetemp()
    columns, *found = read(folder, file.getvalue())
    write_table(folder / "out.csv", columns, found, 0, CsvStyle(raw=True))
    with (folder / "out.csv").open(encoding="utf-8", newline="") as written:
        assert list(csv.reader(written)) == rows


def test_a_txt_is_lines_unless_it_has_a_header_of_tabs_or_a_column_is_named(tmp_path):
    assert read(tmp_path, "id,text\n1,Good\n", "in.txt") == [["text"], ["id,text"], ["1,Good"]]
    assert read(tmp_path, "id,text\n1,Good\n", "in.txt", column=" TEXT") == [["id", "text"], ["1", "Good"]]
    exported = 'No\tSaid\r\n1\t"Two\nlines"\r\n'.encode("utf-16")
    assert read(tmp_path, exported, "in.txt") == [["No", "Said"], ["1", "Two\nlines"]]


@pytest.mark.parametrize("bad", [b"Caf\xe9", b"Late \xf0\x9f\x98"])
def test_a_bad_byte_in_utf8_is_named_by_its_line_or_replaced(tmp_path, bad):
    content = "id,text\n1,It wasn’t crème 😀\n2,".encode() + bad + b"\n"
    with pytest.raises(AMSFError, match="Line 3 .* not utf-8"):
        read(tmp_path, content)
    _, first, second = read(tmp_path, content, replace_bad_bytes=True)
    assert first[1] == "It wasn’t crème 😀" and second[1].endswith("\ufffd")


@pytest.mark.parametrize(
    ("name", "content", "proposed"),
    [
        ("in.csv", "said,feedback\nThe beer was flat again.,bad\nWe liked the view a lot.,good\n", "said"),
        ("in.csv", "text,address\nFlat beer,Flat 2 Long Old Mill Lane\n", "text"),
        ("in.jsonl", '{"town": "Leeds", "visit": {"said": "The beer was flat."}}', "visit.said"),
    ],
)
def test_the_column_of_prose_is_proposed(tmp_path, name, content, proposed):
    table = table_of(tmp_path, content, name)
    assert table.columns[propose_text_column(table)] == proposed


def test_a_table_of_numbers_has_no_text_column(tmp_path):
    with pytest.raises(AMSFError, match="No column holds text"):
        propose_text_column(table_of(tmp_path, "id,price\n1,2.5\n2,N/A\n"))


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
        ("in.csv", "id,text\n1,Good\n2,Cold, wet\n3,Bad\n", "Line 3 .* 3 cells, but the table has 2"),
        ("in.csv", 'id,text\n1,"Good\n2,Bad\n', "Line 2 .* quote that is not closed"),
        ("in.tsv", 'id\ttext\n1\t"Big, they say.\n2\tFlat.\n3\tOnly 9"\n4\tFine.\n', "Line 2 .* join 3 rows"),
        ("in.csv", 'id,text\n1,"Big they say.\n2,Flat.\n3,Only 9"\n4,Fine.\n', "Line 2 .* join 3 rows"),
        pytest.param("in.csv", "id,text\n1," + "x" * 1_100_000, "limit", id="long cell"),
        ("in.jsonl", '{"text": "Good"}\n{"text": \n', "Line 2 .* not JSON"),
        ("in.xlsx", "id,text\n", "not an xlsx workbook"),
        ("in.pdf", "x", "save it as one of"),
        ("in.csv.gz", gzip.compress(b"id,text\n1,Good\n")[:-9], "cut off"),
    ],
)
def test_a_broken_file_is_refused_by_cause(tmp_path, name, content, message):
    with pytest.raises(AMSFError, match=message):
        read(tmp_path, content, name, encoding="utf-8" if name.endswith(".gz") else None)


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        *((cell, f"'{cell}") for cell in ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =1", "＝1+1", "＠A1"]),
        *((cell, cell) for cell in ["-3.5", "007"]),
        ("a;b", '"a;b"'),
        ("ok;=1+1;x", '"ok;\'=1+1;x"'),
        ("ok\n@SUM(A1)", '"ok\n\'@SUM(A1)"'),
        ("Pros:\n- cheap (mostly)", '"Pros:\n- cheap (mostly)"'),
    ],
)
def test_no_cell_of_a_csv_is_a_formula_in_any_locale(tmp_path, cell, written):
    assert write_table(tmp_path / "out.csv", ["a"], [[cell]], text_column=0) == ("'" in written)
    assert (tmp_path / "out.csv").read_bytes() == f"\ufeffa\r\n{written}\r\n".encode()
    write_table(tmp_path / "raw.csv", ["a"], [[cell]], 0, CsvStyle(raw=True))
    with (tmp_path / "raw.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [["a"], [cell]]


def test_json_lines_come_back_as_they_went(tmp_path):
    records = [{"text": "Good", "tags": ["a", {"b": None}]}, {"text": None, "id": 2**60}]
    columns, *rows = read(tmp_path, "\n \n".join(map(json.dumps, records)) + "\n\n", "in.jsonl")
    write_table(tmp_path / "out.jsonl", columns, rows, text_column=0)
    assert list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())) == records


def test_a_label_is_one_however_it_is_typed(tmp_path):
    rows = ["text,label", "One.,poli", " Two., POLI", "Three.,fâché", "Four.,fa\u0302che\u0301"]
    (tmp_path / "in.csv").write_text("\n".join(rows), "utf-8")
    assert training_texts(tmp_path / "in.csv") == {"fâché": ["Three.", "Four."], "poli": ["One.", "Two."]}
