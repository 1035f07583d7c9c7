import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cattlesdk.tables import Table, csv_text, read_sheet


def rows(path, **options):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **options))


def table(path):
    return Table(path, ["source", "count"], signature=["source", "count"])


@pytest.mark.parametrize("name", ["=1+1.jpg", "+cow.jpg", "-cow.jpg", "@cow.jpg", "\t=cow.jpg"])
def test_a_name_that_looks_like_a_formula_stays_text(tmp_path, name):
    table(tmp_path / "t.csv").add({"source": name, "count": 3})
    assert rows(tmp_path / "t.csv")[1] == [f"'{name}", "3"]
    assert table(tmp_path / "t.csv").earlier[0]["source"] == name


@pytest.mark.parametrize("delimiter", ",;")
def test_earlier_rows_and_columns_stay_and_are_not_repeated(tmp_path, delimiter):
    path = tmp_path / "t.csv"
    path.write_text("Count,notes,source\r\n3,mine,牛.jpg".replace(",", delimiter), "utf-8-sig")
    opened = table(path)
    opened.add({"source": "牛.jpg", "count": 3})
    opened.add({"source": "b, c.jpg", "count": None})
    assert rows(path, delimiter=delimiter)[1:] == [["3", "mine", "牛.jpg"], ["", "", "b, c.jpg"]]


@pytest.mark.parametrize("content", [b"tag,weight\n7,412\n", b"\xff\xd8\xff\xe0" + bytes(200_000)])
def test_a_file_that_holds_something_else_is_left_alone(tmp_path, content):
    (tmp_path / "mine").write_bytes(content)
    with pytest.raises(ValueError, match="something else"):
        table(tmp_path / "mine")
    assert (tmp_path / "mine").read_bytes() == content


@pytest.mark.parametrize(
    "text",
    [
        "image,girth_cm\na.jpg,170.5\n",
        "\ufeffMy herd\r\n\r\n Image ; Girth (cm) ;\r\n;;\r\n a.jpg ; 170,5 ;\r\n",
        'girth_cm\timage\r"170.50"\ta.jpg',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, newline="")
    (row,) = read_sheet(tmp_path / "t.csv", "image", "girth_cm").rows
    assert (row["image"], row.number("girth_cm")) == ("a.jpg", 170.5)


@pytest.mark.parametrize("cell", ['"1,234"', "170,5", "nan", "about 170", ""])
def test_a_number_that_would_be_a_guess_is_named_by_its_line(tmp_path, cell):
    (tmp_path / "t.csv").write_text(f"image,kg\n\na.jpg,{cell}\n")
    with pytest.raises(ValueError, match="t.csv, line 3"):
        read_sheet(tmp_path / "t.csv", "kg").rows[0].number("kg")


@given(st.text('ab=+-@,;" \n牛', min_size=1).map(str.strip).filter(bool))
def test_any_name_comes_back_as_it_was_written(tmp_path_factory, name):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    path.write_bytes(csv_text([["source", "count"], [name, 1]]).encode())
    assert read_sheet(path, "source", "count").rows[0]["source"] == name
