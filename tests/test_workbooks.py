"""Reading xlsx, and giving the same workbook back. tests/fixtures/quarter.xlsx was saved by LibreOffice Calc."""

import datetime
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from amsf import AMSFError
from amsf.cli import main
from amsf.tables import workbook
from amsf.tables.reading import read_table, read_tables
from amsf.tables.table import ReadOptions
from amsf.tables.workbook_writing import Addition, extend_workbook
from amsf.tables.writing import write_table
from amsf.transfer.rows import ADDED_COLUMNS

QUARTER = Path(__file__).parent / "fixtures/quarter.xlsx"


def saved(path, rows, **stray):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in stray.items():
        book.active[place] = value
    book.save(path)
    return path


def test_the_same_workbook_comes_back_with_columns_added(tmp_path, capsys):
    assert main(["batch", str(QUARTER), "-o", str(output := tmp_path / "out.xlsx")]) == 0
    assert "sheet 'May', header in row 3, 1 row above it passed over" in capsys.readouterr().err
    with zipfile.ZipFile(QUARTER) as before, zipfile.ZipFile(output) as after:
        assert set(before.namelist()) == set(after.namelist()) >= {"xl/charts/chart1.xml"}
        changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert changed == {"xl/worksheets/sheet2.xml", "xl/worksheets/sheet3.xml"}

    def facts(cell):
        return cell.value, cell.number_format, cell.font.b, cell.hyperlink and cell.hyperlink.target

    for results in (False, True):
        old, new = (openpyxl.load_workbook(path, data_only=results) for path in (QUARTER, output))
        cells = [cell for sheet in old for row in sheet.iter_rows(max_col=5) for cell in row]
        assert [facts(new[cell.parent.title][cell.coordinate]) for cell in cells] == list(map(facts, cells))
    april, may = new["April"], new["May"]
    assert tuple(cell.value for cell in april[1][5:]) == tuple(cell.value for cell in may[3][5:]) == ADDED_COLUMNS
    assert april["F1"].font.b and not april["F2"].font.b
    assert [cell.value for cell in april["G"][1:]] == ["transferred", "skipped", "transferred"]
    assert "rude" in may["B4"].value and may["F4"].value == may["B4"].value.replace("rude", may["I4"].value[7:])


def test_sheets_can_be_chosen(tmp_path, capsys):
    def sheets(**options):
        return [table.layout.sheet for table in read_tables(QUARTER, options=ReadOptions(**options))]

    assert (sheets(), sheets(sheets=("may",))) == (["April", "May"], ["May"])
    with pytest.raises(AMSFError, match="no sheet 'June'. It has: 'About', 'April'"):
        sheets(sheets=("June",))
    assert main(["batch", str(QUARTER), "-o", str(tmp_path / "out.csv")]) == 0
    assert "these are left out: May" in capsys.readouterr().err


def test_cells_keep_their_types_under_a_title(tmp_path):
    rows = [["id", "when", "text"], ["007", datetime.datetime(2026, 1, 2), "Good"], [None] * 3, [-3.5, None, "=1+1"]]
    table = read_table(saved(tmp_path / "in.xlsx", [["Our reviews"], [], *rows]))
    assert [table.columns, *table.rows()] == rows


@pytest.mark.parametrize("place", ["A1048576", "XFD2"])
def test_a_stray_space_is_no_part_of_the_table(tmp_path, place):
    table = read_table(saved(tmp_path / "in.xlsx", [["text"], ["Flat_x000D_\nbeer"]], **{place: " "}))
    assert [table.columns, *table.rows()] == [["text"], ["Flat\r\nbeer"]]


def test_text_stays_text_in_a_new_workbook_and_in_an_extended_one(tmp_path):
    row = ["=1+1", "@SUM(A1)", " <b>&", "007", "a\r\nb\x07", "_x0041_", -4]
    write_table(tmp_path / "new.xlsx", ["=a", *"bcdefg"], [row], text_column=0)
    source = saved(tmp_path / "in.xlsx", [["text"], ["Good"]], C2=" ")
    extend_workbook(source, tmp_path / "more.xlsx", {"Sheet": Addition(1, 2, [list("abcdefg"), row], True)})
    for name in ("new.xlsx", "more.xlsx"):
        assert all(cell.data_type != "f" for line in openpyxl.load_workbook(tmp_path / name).active for cell in line)
    assert next(read_table(tmp_path / "more.xlsx").rows()) == ["Good", *row]
    assert next(read_table(tmp_path / "new.xlsx", options=ReadOptions(header_row=1)).rows())[:4] == row[:4]


def test_a_workbook_that_unpacks_to_far_more_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "in.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2**22)
    with pytest.raises(AMSFError, match="unpacks to 4 MB"):
        read_table(tmp_path / "in.xlsx")


@pytest.mark.skipif(sys.platform != "linux", reason="a limit on file size stands in for a full disk")
@pytest.mark.parametrize("rows", [3, 3000])
def test_a_full_disk_is_one_error_and_leaves_nothing(tmp_path, rows):
    script = f"""
import pathlib, resource, sys
from amsf.tables.writing import write_table
resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
try:
    write_table(pathlib.Path("out.xlsx"), ["a"], ([str(n)] for n in range({rows})), 0)
except OSError as error:
    sys.exit(str(error))
"""
    run = subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert re.fullmatch(r".*(too large|disk full\?)\n", run.stderr) and not list(tmp_path.iterdir())
