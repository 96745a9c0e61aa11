import asyncio
import functools
import json
from dataclasses import asdict

import pytest

from spacy_lexsub import replace
from spacy_lexsub.pipeline.extensions import stored_targets, targets_as_json
from spacy_lexsub.pipelines import suggester_of

TEXT = "😀 It was an old house, and she gave up."
JSON = {"Content-Type": "application/json"}


def words(answer):
    return [each["text"] for each in answer["substitutes"]]


def test_a_word_gets_what_the_library_gives_with_the_edits_of_replace(ask, served):
    doc = served.make_doc(TEXT)
    answer = ask(TEXT, offset=13, units="codepoints")
    assert (answer["start"], answer["end"], answer["text"]) == (12, 15, "old")
    found = served.get_pipe("lexsub").suggest(doc[4])
    assert answer["substitutes"] == [
        asdict(each) | {"edits": [asdict(e) for e in replace(doc, {doc[4]: each})._.lexsub_edits]}
        for each in found
    ]
    assert any(len(each["edits"]) == 2 for each in answer["substitutes"])


def test_offsets_count_utf16_units_unless_told(ask):
    answer = ask(TEXT, offset=15)
    assert (answer["start"], answer["end"], answer["text"]) == (13, 16, "old")
    assert answer["substitutes"][0]["edits"][-1]["start_char"] == 13
    nothing = {"start": 15, "end": 15, "text": "", "substitutes": []}
    assert ask(TEXT, offset=15, units="codepoints") == nothing


@pytest.mark.parametrize(
    "place, found",
    [
        ({"offset": 33}, "gave up"),
        ({"start": 33, "end": 33}, "gave up"),
        ({"start": 12, "end": 17}, "old"),
        ({"start": 14, "end": 19}, "old house"),
        ({"start": 12, "end": 13}, ""),
        ({"offset": 40}, ""),
    ],
)
def test_a_cursor_or_a_selection_grows_to_words(place, found, ask):
    assert ask(TEXT, **place)["text"] == found


def test_options_hold_for_one_call(ask):
    plain = ask(TEXT, offset=14)
    first, second, *_ = plain["substitutes"]
    assert len(words(plain)) == 5 and len(words(ask(TEXT, offset=14, top_k=2))) == 2
    assert first["text"] not in words(ask(TEXT, offset=14, exclude=[first["text"]]))
    assert words(ask(TEXT, offset=14, min_score=second["score"])) == words(plain)[:2]
    assert ask(TEXT, offset=14) == plain


def test_annotate_gives_the_json_of_the_commands(ask, served):
    expected = targets_as_json(stored_targets(served(TEXT)))
    answer = ask(TEXT, "/annotate", units="codepoints")
    assert answer["text"] == TEXT and len(answer["targets"]) == len(expected) > 1
    for found, target in zip(answer["targets"], expected):
        close = [s | {"score": pytest.approx(s["score"], abs=1e-4)} for s in target["substitutes"]]
        assert found == target | {"substitutes": close}
    shifted = ask(TEXT, "/annotate", top_k=1)["targets"]
    assert [(t["start"] - 1, len(t["substitutes"])) for t in shifted] == [
        (target["start"], 1) for target in expected
    ]


def test_a_long_text_is_read_only_around_the_word(ask, served, monkeypatch):
    sentence, filler = "The man bought an old house in the town. ", "😀 The dog ran on. " * 20_000
    alone = ask(sentence, offset=19)
    read, make_doc = [], served.make_doc
    monkeypatch.setattr(served, "make_doc", lambda text: read.append(text) or make_doc(text))
    shift = len(filler) + 20_000
    answer = ask(filler + sentence + "Then " + "!" * 20_000 + filler, offset=shift + 19)
    assert read == [sentence] and words(answer) == words(alone) != []
    assert answer["start"] == answer["substitutes"][0]["edits"][-1]["start_char"] == shift + 18


@pytest.mark.parametrize("opening, spelling", [("colour", "british"), ("color", "american")])
def test_a_long_text_keeps_its_spelling(opening, spelling, ask, served, monkeypatch):
    kind, seen = type(suggester_of(served)), []
    targets = kind.targets
    monkeypatch.setattr(kind, "targets", lambda *a: (seen.append(t) or t for t in targets(*a)))
    text = f"I like its {opening}. " + "The dog ran to the old house in the town. " * 2_000
    assert ask(text, offset=len(text) - 4)["text"] == "town"
    assert [target.spelling for target in seen] == [spelling]


@pytest.mark.parametrize(
    "route, body, status, cause",
    [
        ("/suggest", b'{"text": "private', 400, "not JSON"),
        ("/suggest", b'{"text": "\xff"}', 400, "pars"),
        ("/suggest", b"[" * 100_000, 400, "pars"),
        ("/suggest", b"", 422, "JSON object"),
        ("/suggest", ["private"], 422, "JSON object"),
        ("/suggest", {"offset": 1}, 422, "text is missing"),
        ("/suggest", {"text": "private"}, 422, "either offset"),
        ("/suggest", {"text": "private", "start": 1}, 422, "either offset"),
        ("/suggest", {"text": "private", "offset": 1, "end": 2}, 422, "either offset"),
        ("/suggest", {"text": "private", "start": 2, "end": 1}, 422, "start is after end"),
        ("/suggest", {"text": "private", "offset": 10**30}, 422, "from 0 to 7"),
        ("/suggest", {"text": "private", "offset": True}, 422, "offset is wrong"),
        ("/suggest", {"text": "😀 private", "offset": 1}, 422, "codepoints"),
        ("/suggest", {"text": "private \ud83d", "offset": 1}, 422, "surrogate"),
        ("/suggest", {"text": "private " * 99, "start": 0, "end": 700}, 422, "selection is over"),
        ("/suggest", {"text": "private " * 125_001, "offset": 0}, 422, "1,000,000"),
        ("/annotate", {"text": "private " * 12_501}, 422, "100,000"),
        ("/annotate", {"text": "!" * 20_000}, 422, "in a row"),
        ("/annotate", {"text": "private", "offset": 1}, 422, "no field 'offset'"),
        ("/annotate", {"text": "private", "\ud83d": 1}, 422, "surrogate"),
        ("/annotate", {"text": "private", "units": "bytes"}, 422, "'utf16' or 'codepoints'"),
        ("/annotate", {"text": "private", "top_k": 0}, 422, "from 1 to"),
        ("/annotate", {"text": "private", "min_score": float("nan")}, 422, "min_score"),
        ("/annotate", {"text": "private", "min_score": 10**400}, 422, "min_score"),
        ("/annotate", {"text": "private", "exclude": "big"}, 422, "a list of words"),
        ("/annotate", {"text": "private", "exclude": ["big"] * 1_001}, 422, "up to 1,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_told_its_cause(route, body, status, cause, client):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = client.post(route, content=content, headers=JSON)
    assert response.status_code == status and cause in response.json()["detail"]
    assert "private" not in response.text


@pytest.mark.parametrize("route", ["/suggest", "/annotate"])
def test_requests_made_from_the_schema(route, client, address):
    import schemathesis
    from hypothesis import given, settings
    from hypothesis import strategies as st

    operation = schemathesis.openapi.from_dict(client.get("/openapi.json").json())[route]["POST"]
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
    statuses = set()

    @settings(max_examples=40)
    @given(st.one_of(modes), st.booleans())
    def check(case, placed):
        # A schema cannot say that the offset is in the text, so few would be by chance.
        if placed and route == "/suggest" and isinstance(case.body, dict):
            case.body |= {"offset": 0, "start": None, "end": None}
        response = case.call(base_url=address)
        statuses.add(response.status_code)
        checks = schemathesis.checks
        case.validate_response(
            response,
            checks=[
                checks.not_a_server_error,
                checks.status_code_conformance,
                checks.response_schema_conformance,
            ],
        )

    check()
    assert {200, 422} <= statuses


def test_health(client):
    ready = {"status": "ready", "preset": "fast", "language": "en", "unsure_below": 0.4}
    assert client.get("/health").json() == ready


def test_new_words_stop_being_kept_and_answers_stay_the_same(tiny_model, tagger, monkeypatch):
    from spacy_lexsub.server import answers, schemas, turns

    tagger.add_pipe("lexsub", config={"model": tiny_model(), "preset": "fast", "top_k": 2})
    monkeypatch.setattr(answers, "_MOST_WORDS_KEPT", -1)
    bounded, text = answers.Answers(tagger), "The old zorblax ran. "
    word, whole = schemas.PlaceRequest(text=text, offset=5), schemas.TextRequest(text=text * 5)

    async def overlapping():
        shared, stays = turns.Turns(bounded), functools.partial(asyncio.sleep, 0, False)
        return await asyncio.gather(
            shared.suggest(word), shared.annotate(whole, stays), shared.suggest(word)
        )

    first, annotated, last = asyncio.run(overlapping())
    assert first.substitutes and first == last == bounded.suggest(word)
    assert [target.text for target in annotated.targets].count("old") == 5
    assert "zorblax" not in tagger.vocab.strings
