import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_lexsub.corpus.formats import jsonl
from tests.scripted import script


@pytest.fixture
def augment(cli, options, tmp_path, monkeypatch):
    """Runs the command on a file with this content, and returns the output's."""
    script(monkeypatch)

    def run(name, content, *flags, to=None, code=0):
        source, output = tmp_path / name, tmp_path / (to or f"out-{name}")
        source.write_bytes(content.encode() if isinstance(content, str) else content)
        run.errors = cli("augment", source, output, *options, *flags, code=code).stderr
        return output.read_bytes().decode() if output.exists() else None

    return run


def variant_of(augment, record, *flags):
    original, variant = augment("a.jsonl", json.dumps(record), *flags).splitlines()
    assert json.loads(original) == record
    return json.loads(variant)


def test_text_has_its_sources_beside_it(augment, tmp_path):
    found = augment("a.txt", "no\r\na big car\r\n\r\nmy house")
    assert found == "no\na big car\nan enormous car\nmy house\nmy home\n"
    assert (tmp_path / "out-a.txt.sources").read_text() == "row\tsource_row\n3\t2\n5\t3\n"
    assert "1 fewer: no word has a substitute" in augment.errors
    (tmp_path / "b.txt.sources").write_text("notes")
    assert augment("a.txt", "my house", to="b.txt", code=1) is None
    assert (tmp_path / "b.txt.sources").read_text() == "notes"


def test_json_stays_as_it_was_spelt(augment):
    line = '{"id":12345678901234567890.10, "Text" : "a big caf\\u00e9","x":[NaN],"targets":1}'
    variant = line.replace("a big caf\\u00e9", "an enormous café")[:-1] + ', "source_row": 1}'
    assert augment("a.jsonl", line) == f"{line}\n{variant}\n"


_VALUES = st.recursive(st.none() | st.integers() | st.text(), st.lists, max_leaves=4)


@given(*[st.dictionaries(st.text('a":,} ', max_size=2), _VALUES, min_size=1, max_size=4)] * 2)
def test_any_object_can_be_amended(fields, changes):
    read = jsonl.Object(fields)
    read.line = f" {json.dumps(fields)} "
    assert json.loads(jsonl.amended(read, changes)) == fields | changes


def test_a_table_keeps_its_header_delimiter_and_cells(augment):
    table = '\ufeff;Review;sum\r\n007;"a big\ncar; ""new""";=A1\r\n008;no;1,50\r\n'
    assert augment("a.csv", table, "--text-field", "review", "--n-process", 2) == (
        '\ufeff;Review;sum;source_row\n007;"a big\ncar; ""new""";=A1;\n'
        '007;"an enormous\ncar; ""new""";=A1;1\n008;no;1,50;\n'
    )


@pytest.mark.parametrize("cell", ['my "big" car', '"my ""big""\tcar"', '"big" is it'])
def test_a_tsv_keeps_its_way_with_quotes(augment, cell):
    new = cell.replace("big", "enormous")
    found = augment("a.tsv", f"text\tid\n{cell}\t7\n")
    assert found == f"text\tid\tsource_row\n{cell}\t7\t\n{new}\t7\t1\n"


def test_one_format_becomes_another_unless_something_would_be_lost(augment):
    lines = '{"text": "no"}\n{"text": "my house", "tags": ["é"], "source_row": 9}'
    assert list(csv.reader(io.StringIO(augment("a.jsonl", lines, to="b.csv")))) == [
        ["text", "tags", "source_row", "source_row_2"],
        ["no", "", "", ""],
        ["my house", '["é"]', "9", ""],
        ["my home", '["é"]', "9", "2"],
    ]
    assert augment("a.txt", "my house", to="c.jsonl").endswith('"my home", "source_row": 1}\n')
    assert augment("a.jsonl", lines, to="d.txt", code=1) is None
    assert "could lose annotations" in augment.errors


def test_a_name_that_misleads(augment):
    for content in ("a DT O\nbig JJ O\n\nRome NNP B-LOC\n", "big\tmy house\n"):
        assert augment("a.txt", content, code=1) is None and "--format conll" in augment.errors
    assert augment("a.txt", "big O", "--format", "conll") == "big O\n\nenormous O\n\n"
    assert augment("a.csv", "text\nbig", to="b.xlsx", code=1) is None
    assert "must end in" in augment.errors


def test_labels_are_found_or_named(augment):
    table = "text,category,kind\nmy house,A,X\nat home,B,X\n"
    assert "my home" not in augment("a.csv", table) and "'category'" in augment.errors
    assert "my home" in augment("a.csv", table, "--label-field", "kind")
    assert "my home" in augment("a.csv", table, "--label-field", "")
    augment("a.csv", table, "--label-field", "nope", code=1)
    assert "has a field 'nope'" in augment.errors


def test_no_variant_repeats_a_text(augment):
    assert augment("a.txt", "my house\nmy home\nbig\nbig").split("\n")[:-1] == [
        *("my house", "my home", "big", "enormous", "big")
    ]
    assert "2 fewer: they would repeat another text" in augment.errors


@pytest.mark.parametrize(
    "spans",
    [
        lambda a, b: {"spans": [{"start": a, "end": b, "label": "X"}]},
        lambda a, b: {"label": [[a, b, "X"]]},
        lambda a, b: {"entities": [[a, b]]},
        lambda a, b: {"entities": [{"start_offset": a, "end_offset": b}]},
        lambda a, b: {"result": [{"value": {"start": a, "end": b, "text": "house"}}]},
        lambda a, b: {"answers": {"answer_start": [a], "text": ["house"]}},
        lambda a, b: {"answers": [{"answer_start": a, "text": "house"}]},
        lambda a, b: {"start": str(a), "end": str(b), "word": "house"},
        lambda a, b: {"spans": [{"start": float(a), "end": float(b)}]},
        lambda a, b: {"spans": [[f"{a}.0", str(b), "X"]]},
        lambda a, b: {"start_char": a, "end_char": b},
        lambda a, b: {"cell": f'[{{"start": {a}, "end": {b}}}]'},
        lambda a, b: {"cell": f"[({a}, {b}, 'X')]"},
    ],
)
def test_spans_stay_on_their_words(augment, spans):
    variant = variant_of(augment, {"text": "😀 a big house", **spans(8, 13)}, "--n", 5)
    assert variant == {"text": "😀 an enormous house", **spans(14, 19), "source_row": 1}


def test_numbers_that_may_be_no_offsets_stay(augment):
    others = {
        "start": 2,
        "end": 5,
        "clips": [{"start": 100, "end": 200}],
        "size": [7, 9],
        "context": "my cat",
        "answers": [{"answer_start": 3, "text": "cat"}],
    }
    variant = variant_of(augment, {"text": "a big old house", **others}, "--n", 5)
    assert variant == {"text": "a big old home", **others, "source_row": 1}


def test_nothing_changes_before_numbers_that_may_be_offsets(augment):
    record = {"text": "a big old house", "start": 6, "end": 9}
    variant = variant_of(augment, record, "--n", 5)
    assert variant == record | {"text": "a big old home", "source_row": 1}


def test_tokens_and_tags_stay_true(augment):
    def record(word):
        words = ["a", "huge", "big", "old", word]
        return {"tokens": words, "ner_tags": [0, 0, 3, 0, 0]}

    flags = ("--n", 5, "--text-field", "tokens")
    assert variant_of(augment, record("house"), *flags) == record("home") | {"source_row": 1}
    tagged = {"text": "huge big old house", "tags": "O B-X O O"}
    assert variant_of(augment, tagged, "--n", 5)["text"] == "huge big old home"
    tokens = [{"text": "big", "start": 0, "end": 3, "id": 0}, {"text": "!", "start": 3, "end": 4}]
    assert variant_of(augment, {"text": "big!", "tokens": tokens})["tokens"] == [
        {"text": "enormous", "start": 0, "end": 8, "id": 0},
        {"text": "!", "start": 8, "end": 9},
    ]


@pytest.mark.parametrize(
    ("rows", "changed"),
    [
        ("#wow\tO\na\tO\nbig\tO\nhouse\tB-X", "#wow\tO\nan\tO\nenormous\tO\nhouse\tB-X"),
        ("# O\nhuge O\nbig misc\nhouse O", "# O\nhuge O\nbig misc\nhome O"),
        ("# id = 1\nbig JJ B-NP O", "# id = 1\nenormous JJ B-NP O"),
        ("1\tbig\tB-X\tO\n2\thouse\tO\tO", "1\tbig\tB-X\tO\n2\thome\tO\tO"),
        ("the O\nkids O\n' O\ntoys O", "the O\nchildren O\n's O\ntoys O"),
    ],
)
def test_conll(augment, tmp_path, rows, changed):
    found = augment("a.conll", f"-DOCSTART- O\n\t\n{rows}", "--n", 5)
    assert found == f"-DOCSTART- O\n\n{rows}\n\n{changed}\n\n"
    assert (tmp_path / "out-a.conll.sources").read_text() == "row\tsource_row\n2\t1\n"


def test_conllu(augment):
    def sentence(word):
        return (
            f"# sent_id = 1\n# text = It's my {word}.\n"
            "1-2 It's _ _ _ _ _ _ _ _\n"
            "1 It it PRON _ _ 4 nsubj _ _\n"
            "2 's be AUX _ _ 4 cop _ _\n"
            "3 my my PRON _ _ 4 nmod _ _\n"
            f"4 {word} {word} NOUN _ _ 0 root _ SpaceAfter=No\n"
            "5 . . PUNCT _ _ 4 punct _ _\n\n"
        )

    first = "# newdoc id = a\n" + sentence("house")
    assert augment("a.conllu", first) == first + sentence("home")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '\n{"text": 1}\n{"text": "house"}', "line 2: it needs one field 'text'"),
        (
            "a.jsonl",
            '{"text": "a", "spans": [{"start": null, "end": 1, "label": "X"}]}\n{"text": "house"}',
            "line 1: its span has a null start",
        ),
        ("a.jsonl", '{"text": "a", "spans": [[0, 9, "X"]]}\n{"text": "house"}', "line 1: its span"),
        ("a.jsonl", '{"text": "a", "tokens": ["b"]}\n{"text": "house"}', "line 1: its token 'b'"),
        ("a.csv", "text,id\na,b,c\nhouse,2", "line 2: the row has 3 cells"),
        ("a.txt", b"caf\xe9\nhouse", "line 1: it is not UTF-8"),
        ("a.conll", "a O\nb\n\nhouse O", "line 2: it has 1 columns"),
    ],
)
def test_a_bad_record_is_reported_once_by_its_line(augment, name, content, message):
    assert "home" in augment(name, content, code=1)
    assert augment.errors.count(message) == 1 and "Left out: 1 bad record." in augment.errors


def test_a_file_with_no_good_record_replaces_nothing(augment):
    before = augment("a.jsonl", '{"text": "house"}')
    assert augment("a.jsonl", '{"body": "house"}', code=1) == before
    assert augment("a.jsonl", "", code=1) == before and "has no records" in augment.errors
    assert augment("a.csv", "body\nhouse", code=1) is None and "--text-field" in augment.errors
