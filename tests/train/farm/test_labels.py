import json

import numpy as np
import pytest
from scipy.io import savemat

from cattlesdk.demo.corrections import Corrections
from tests import drawn
from train.farm.labels import read_labels
from train.farm.photos import Photos

POINTS = [[40, 30], [150, 70]]
VOC_BOX = (
    "<object><name>{}</name><bndbox>"
    "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox></object>"
)
COCO = {
    "images": [{"id": 7, "file_name": "Pen 1.JPG", "width": 400, "height": 200}],
    "categories": [{"id": 1, "name": "person"}, {"id": 2, "name": "Dairy cow"}],
    "annotations": [
        {"image_id": 7, "category_id": kind, "bbox": [x, y, 40, 40]}
        for kind, x, y in ((2, 60, 40), (2, 280, 120), (1, 0, 0))
    ],
}
FORMS = {
    "table": {"points.csv": "Image;X;Y\nC:\\photos\\pen 1.jpg;40,0;30\npen 1;150;70\n"},
    "table for one photo": {"Pen 1.csv": "x,y\n40,30\n150,70\n"},
    "yolo": {"labels/Pen 1.txt": "19 0.2 0.3 0.1 0.2\r\n\r\n19 0.7 0.6 0.8 0.6 0.8 0.8\r\n"},
    "yolo with names": {
        "labels/Pen 1.txt": "1 0.2 0.3 0.1 0.2\n1 0.75 0.7 0.1 0.2\n0 0.5 0.5 0.1 0.1",
        "data.yaml": "names: [cowboy, cattle]",
    },
    "voc": {
        "Pen 1.xml": "<annotation><size><width>200</width><height>100</height></size>"
        + "".join(
            VOC_BOX.format(*box)
            for box in (("cow", 30, 20, 50, 40), ("calf", 140, 60, 160, 80), ("dog", 1, 1, 9, 9))
        )
        + "</annotation>"
    },
    "coco": {"annotations.json": json.dumps(COCO), "other.json": "[]"},
}


@pytest.fixture
def read(tmp_path):
    def with_files(files):
        photo = drawn.encoded(drawn.field((200, 100)), "JPEG")
        for name, content in (
            {"images/Pen 1.JPG": photo, "images/._Pen 1.txt": b"\0"} | files
        ).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return read_labels(Photos(tmp_path))

    return with_files


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_points(read, form):
    (labelled,) = read(FORMS[form])
    assert labelled.count == 2 and labelled.points == pytest.approx(np.array(POINTS))


def test_a_mat_file_and_then_the_pages_correction_win_over_a_count(read, counter, tmp_path):
    assert [
        (each.count, each.points) for each in read({"counts.csv": "image,count\nPen 1.JPG,5"})
    ] == [(5, None)]
    savemat(tmp_path / "GT_Pen 1.mat", {"annPoints": POINTS})
    assert read({})[0].points.tolist() == POINTS
    photo = tmp_path / "images/Pen 1.JPG"
    corrected = Corrections().for_photo(counter.predict(photo).with_points([(9, 8)]), str(photo))
    renamed = corrected.labels().model_copy(update={"image": "image.jpg"})
    assert read({"image.points.json": renamed.model_dump_json()})[0].points.tolist() == [[9, 8]]


def test_format_1_of_the_pages_labels_opens(read):
    saved = (
        '{"format_version": 1, "image": "Pen 1.JPG", "image_size": [100, 50], "points": [[20, 15]]}'
    )
    assert read({"a.points.json": saved})[0].points.tolist() == POINTS[:1]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"counts.csv": "image,count\nPen 1,2\nPen 2,3"},
            "line 3: there is no photo named 'Pen 2'",
        ),
        ({"counts.csv": "image,count\nPen 1,2.5"}, "line 2: count is 2.5"),
        ({"counts.csv": "image,count\nPen 1,2\nPen 1,3"}, "line 3: an earlier line"),
        (
            {
                "counts.csv": "image,count\nPen 1,2",
                "b/Pen 1.png": drawn.encoded(drawn.field((64, 64))),
            },
            "could be",
        ),
        ({"p.csv": "image,x,y\nPen 1,40,300"}, r"line 2: \(40, 300\) is outside"),
        ({"Pen 1.txt": "0 0.5 0.5 0.1 0.1\n0 0.5 wide"}, "Pen 1.txt, line 2"),
        ({"Pen 1.txt": "0 0.5 0.5 0.1 0.1\n1 0.5 0.5 0.1 0.1"}, "classes 0, 1"),
        ({"a.json": json.dumps(COCO).replace("400", "100")}, "is for a 100 x 200 photo"),
        ({"Pen 1.mat": "junk"}, "Pen 1.mat can't be read"),
    ],
)
def test_a_wrong_label_is_named_with_its_place(read, files, message):
    with pytest.raises(ValueError, match=message):
        read(files)
