"""The bundled weights on real photos that they never trained on. Skipped without the datasets."""

import numpy as np
import pytest

from train.counting.evaluate import count_herds, mosaic_gap
from train.counting.sets import read_herds
from train.girth.evaluate import score_estimator
from train.girth.lying.evaluate import score_foreign_scenes


def test_counting_beats_the_paper_on_its_test_split(counter, data):
    herds = read_herds(data, "pasture", "test")
    counts = [result.count for result in count_herds(counter, herds)]
    assert np.abs(np.subtract(counts, [len(herd.points) for herd in herds])).mean() <= 1.85


def test_a_mosaic_of_test_photos_counts_within_five_percent_of_its_parts(counter, data):
    paths = [herd.path for herd in read_herds(data, "pasture", "test")[::22][:16]]
    assert abs(mosaic_gap(counter, paths)) <= 5


@pytest.fixture(scope="module")
def girth_scores(estimator, data):
    return {score.dataset: score.figures for score in score_estimator(estimator, data, "test")}


@pytest.mark.parametrize("breed", [None, "beef"])
def test_girth_from_height_is_within_five_percent_of_the_tape(girth_scores, breed):
    figures = girth_scores[f"Herefords, WithersHeight, breed={breed}"]
    assert figures["answered, %"] >= 90 and figures["girth error, %"] <= 5


def test_girth_is_read_from_the_photo(girth_scores):
    assert girth_scores["Herefords, 10% taller, TwoPoints"]["mean rise in girth, %"] >= 5
    changed = girth_scores["real photos, changed"]
    assert max(value for name, value in changed.items() if name.startswith("change")) <= 3
    assert changed["girth with a 0.6 x reference"] == pytest.approx(0.6, rel=0.05)


def test_references_are_found_where_there_are_some_and_nowhere_else(girth_scores):
    zebu = girth_scores["zebu photos, Sticker, breed=zebu"]
    assert zebu["answered, %"] >= 100 * 10 / 12 and zebu["mask IoU"] > 0.92
    for name in ("sticker:10.16", "cigarette-box"):
        assert girth_scores[f"Herefords, asked for a {name} that isn't there"]["refused, %"] >= 97


def test_rendered_lying_cattle_are_measured_at_half_the_papers_error(estimator, data):
    figures = score_foreign_scenes(estimator, data).figures
    assert figures["answered, %"] >= 90 and figures["girth error, %"] <= 8.1
