import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_lexsub.corpus.formats import text
from spacy_lexsub.corpus.records import Source


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.jsonl", '{"text": "big"', "line 1: it is not JSON"),
        ("in.jsonl", '\n["big"]', "line 2: it is not an object"),
        ("in.jsonl", '{"text": 3}', "holds a string"),
        ("in.jsonl", '{"text": "\\ud800"}', "surrogate"),
        ("in.jsonl", '{"text": "big", "n": -1e999}', "-1e999 is too large"),
        ("in.jsonl", '{"text": "big", "targets": ["mine"]}', "overwrite its field 'targets'"),
        ("in.jsonl", "[" * 100_000, "not JSON"),
        ("in.txt", "x" * 1_000_001, "over 1,000,000 characters"),
        ("in.txt", "PK\x03\x04 a workbook", "binary data"),
        ("in.txt", "“big”".encode("utf-16-le"), "--encoding utf-16-le"),
        ("in.spacy", "nonsense", "not a DocBin"),
    ],
    ids=range(11),
)
def test_problems_name_their_cause(read, name, content, message):
    (problem,) = read(name, content)
    assert message in problem


@pytest.mark.parametrize(("encoding", "bad"), [("utf-8", b"\xe9"), ("utf-16-le", b"\x00\xd8")])
def test_a_bad_byte_spoils_one_record(read, encoding, bad):
    first, problem, last = read("in.txt", "é\nb".encode(encoding) + bad + "g\né".encode(encoding))
    assert first == last == {"text": "é"} and "line 2" in problem


def test_an_endless_line_is_not_held_in_memory(read, monkeypatch):
    monkeypatch.setattr(text, "LONGEST_LINE", 10)
    problem, good = read("in.txt", "x" * 95 + "\nbig")
    assert "line 1: the line is over" in problem and good == {"text": "big"}


def test_a_docbins_text_has_the_same_limit(read):
    docs = [Doc(spacy.Vocab(), [word], [False]) for word in ("x" * 1_000_001, "big")]
    problem, good = read("in.spacy", DocBin(docs=docs).to_bytes())
    assert "Doc 1: The text is over 1,000,000" in problem and good == {"text": "big"}


def test_fields(read):
    assert read("in.jsonl", '{"Text": "big", "n": [1]}') == [{"text": "big", "n": [1]}]
    assert read("in.jsonl", '{"body": "big"}', text_field="body") == [
        {"body": "big", "text": "big"}
    ]
    assert read("in.txt", " one\u2028two \n\n") == [{"text": " one\u2028two "}]


def test_a_folder_with_links(tmp_path, capsys):
    files = {"in/a.txt": "1\n2", "in/deep/b.csv": "text\n3", "elsewhere/c.txt": "4"}
    for name, content in (files | {"in/c.pdf": "", "in/.hidden.txt": "no"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    links = {"linked": "elsewhere", "deep/loop": "in", "alias": "in/deep", "broken.txt": "nothing"}
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(tmp_path / target)
    source = Source(tmp_path / "in")
    assert [record.fields["text"] for record in source.records()] == ["1", "2", "3", "4"]
    skipped = capsys.readouterr().err
    assert all(f"{name}, wh" in skipped for name in ("c.pdf", "loop", "alias", "broken.txt"))
    with pytest.raises(ValueError, match="inside the input"):
        source.check_apart(tmp_path / "elsewhere/out.jsonl")
