import pytest
from hypothesis import given
from hypothesis import strategies as st

from cattlesdk.references import Sticker, TwoPoints, WithersHeight, parse

lengths = st.floats(0.01, 1000)
points = st.tuples(st.floats(0, 9000), st.floats(0, 9000))
stickers = st.builds(Sticker, lengths)
any_reference = st.one_of(
    stickers,
    st.builds(Sticker.at, stickers, points),
    st.builds(WithersHeight, lengths),
    st.builds(TwoPoints, points, st.just((-1, -1)), lengths),
)


@given(any_reference)
def test_parse_is_the_inverse_of_str(reference):
    assert parse(str(reference)) == reference


def test_parse_takes_text_as_people_type_it():
    assert parse(" Withers: 121 ") == WithersHeight(121)
    assert str(Sticker(10.16)) == "sticker:10.16"


@pytest.mark.parametrize(
    "text",
    ["", "sticker", "sticker:10,16", "sticker:0", "withers:nan", "points:1,2,1,2,50", "shoe:28"],
)
def test_parse_refuses_what_it_would_have_to_guess(text):
    with pytest.raises(ValueError):
        parse(text)


@pytest.mark.parametrize("size", ["10", None, True])
def test_a_size_must_be_a_number(size):
    with pytest.raises(TypeError):
        Sticker(size)
