import pytest
from hypothesis import given
from hypothesis import strategies as st

from cattlesdk.references import (
    A4,
    BANK_CARD,
    CIGARETTE_BOX,
    Aruco,
    Rectangle,
    Sticker,
    TwoPoints,
    WithersHeight,
    parse,
)

lengths = st.floats(0.01, 1000)
points = st.tuples(st.floats(0, 9000), st.floats(0, 9000))
stickers = st.builds(Sticker, lengths)
places = st.sampled_from(["ground", "flank"])
rectangles = st.sampled_from([A4, CIGARETTE_BOX]) | st.builds(
    Rectangle, lengths, lengths, lengths | st.just(0)
)
objects = st.one_of(
    stickers,
    st.builds(Rectangle.on, rectangles, places),
    st.builds(Aruco, lengths, places | st.none()),
)
any_reference = st.one_of(
    objects,
    st.builds(lambda each, point: each.at(point), objects, points),
    st.builds(WithersHeight, lengths),
    st.builds(TwoPoints, points, st.just((-1, -1)), lengths),
)


@given(any_reference)
def test_parse_is_the_inverse_of_str(reference):
    assert parse(str(reference)) == reference


def test_parse_takes_text_as_people_type_it():
    assert parse(" Withers: 121 ") == WithersHeight(121)
    assert str(Sticker(10.16)) == "sticker:10.16"
    assert parse("Bank card / flank @ 5, 6") == BANK_CARD.on("flank").at((5, 6))
    assert parse("rectangle:8.8 X 5.5 x 2.2") == CIGARETTE_BOX
    assert str(CIGARETTE_BOX) == "cigarette-box"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "sticker",
        "sticker:10,16",
        "sticker:0",
        "withers:nan",
        "points:1,2,1,2,50",
        "shoe:28",
        "rectangle:8,8",
        "a4:3",
        "a4/wall",
        "sticker:9/ground",
        "withers:120@3,4",
    ],
)
def test_parse_refuses_what_it_would_have_to_guess(text):
    with pytest.raises(ValueError):
        parse(text)


@pytest.mark.parametrize("size", ["10", None, True])
def test_a_size_must_be_a_number(size):
    with pytest.raises(TypeError):
        Sticker(size)
