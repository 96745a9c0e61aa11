import re

import pytest

from spacy_lexsub.server.excerpts import excerpt_around
from spacy_lexsub.text.marks import marked

PROSE = "The dog ran to the old house in the town. " * 30
CODE = "total = first + second. Then a word in a comment\n\n" * 25


def excerpt(text, word):
    start = text.index(word)
    return text[slice(*excerpt_around(text, start, start + len(word)))]


@pytest.mark.parametrize(
    "sentence",
    [
        "Mr. Smith and J. Doe met at 5 p.m. to discuss the target, e.g. Paris. ",
        "A line that was wrapped\nbefore its target, and once\nmore after it.\n",
        "A heading with the target and no full stop\n\n",
    ],
)
def test_a_long_text_is_cut_to_the_sentence(sentence):
    assert excerpt(PROSE + sentence + PROSE, "target") == sentence


def test_a_cursor_before_a_sentences_first_letter_is_in_that_sentence():
    assert excerpt_around(PROSE, 420, 420) == (420, 462)


def test_a_short_text_is_whole_and_a_short_sentence_has_neighbours():
    assert excerpt(PROSE[:900], "old") == PROSE[:900]
    assert excerpt(f"{PROSE}A target. {PROSE}", "target") == f"{PROSE[:42]}A target. {PROSE[:42]}"


def test_with_no_sentences_the_cut_is_between_words():
    found = excerpt("onwards " * 500 + "target " + "onwards " * 500, "target")
    assert len(found) < 900 and set(found.split()) == {"onwards", "target"}


@pytest.mark.parametrize(
    "middle",
    [
        f"\n\n```python\n{CODE}```\n",
        f"\n\n````\n```\n{CODE}````\n\n{PROSE}\n~~~\n{CODE}~~~\n\n",
        f"\r\n\r\n```\r\n{CODE}```\r\n",
        f"\n\n```\n{CODE}",
        f"\n\n~~~~~~~~\n{PROSE}\n~~~~~~~~\n\n",
        f"<PRE class='x'>{CODE}</PRE> <!-- {PROSE} --> <script>{CODE}</script> ",
        f"Open it with `<pre>` or ```a``` here. {PROSE} Close it with `</pre>`. ",
        f'<img alt="{PROSE[:600]}"> Then `one thing. Another that is rather longer than it` ends. ',
        f"Don`t mind a <pre> that stays open. {PROSE} It won`t matter. ",
    ],
    ids=range(9),
)
def test_a_word_is_code_exactly_if_it_is_in_the_whole_text(middle):
    text = f"---\ntitle: Two parts. This is the second of them\n---\n{PROSE}{middle}{PROSE[:200]}"
    whole = marked(text)
    places = [match.start() for match in re.finditer(r"\b(?:house|word|second|Another)", text)]
    assert len(places) > 30

    def in_excerpt(at):
        bounds = excerpt_around(text, at, at + 1)
        return bool(bounds) and marked(text[slice(*bounds)])[at - bounds[0]].isalpha()

    assert list(map(in_excerpt, places)) == [whole[at].isalpha() for at in places]
