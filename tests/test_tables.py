import csv

import pytest

from cattlesdk.tables import Table


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("name", ["=1+1.jpg", "+cow.jpg", "-cow.jpg", "@cow.jpg", "\t=cow.jpg"])
def test_a_name_that_looks_like_a_formula_stays_text(tmp_path, name):
    Table(tmp_path / "t.csv", ["source", "count"]).add({"source": name, "count": 3})
    assert rows(tmp_path / "t.csv")[1] == [f"'{name}", "3"]


def test_earlier_rows_stay_and_are_not_repeated(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("source,count\r\n牛.jpg,3", encoding="utf-8-sig")  # as a spreadsheet saves it
    table = Table(path, ["source", "count"])
    table.add({"source": "牛.jpg", "count": 3})
    table.add({"source": "b, c.jpg", "count": None})
    assert rows(path) == [["source", "count"], ["牛.jpg", "3"], ["b, c.jpg", ""]]


@pytest.mark.parametrize("content", [b"tag,weight\n7,412\n", b"\xff\xd8\xff\xe0" + bytes(200_000)])
def test_a_file_that_holds_something_else_is_left_alone(tmp_path, content):
    (tmp_path / "mine").write_bytes(content)
    with pytest.raises(ValueError, match="something else"):
        Table(tmp_path / "mine", ["source", "count"])
    assert (tmp_path / "mine").read_bytes() == content
