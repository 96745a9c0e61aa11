import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_lexsub.viewer.units import Utf16

TEXTS = st.text("a é😀𝒳", max_size=8)


@given(TEXTS, TEXTS)
def test_offsets_agree_with_the_encoding(before, part):
    for at in range(len(part) + 1):
        units = len((before + part[:at]).encode("utf-16-le")) // 2
        assert Utf16(part, before).offset(at) == units
        assert Utf16.code_points(before + part, units) == len(before) + at


@pytest.mark.parametrize("offset, cause", [(1, "between the two"), (4, "from 0 to 3")])
def test_an_offset_that_is_no_place(offset, cause):
    with pytest.raises(ValueError, match=cause):
        Utf16.code_points("😀a", offset)
