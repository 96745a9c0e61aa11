import pytest

from spacy_lexsub.corpus import lines
from spacy_lexsub.corpus.records import Source

CLEAN = [{"id": "1", "text": "a café, big"}, {"id": "2", "text": 'say "old"\ndog'}]
CSV = 'id,text\n1,"a café, big"\n2,"say ""old""\ndog"\n'


@pytest.fixture
def read(tmp_path):
    def run(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        records = Source(tmp_path / name, **options).records()
        return [
            f"{r.place.removeprefix(str(tmp_path / name))}: {r.problem}" if r.problem else r.fields
            for r in records
        ]

    return run


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        *(CSV.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        CSV.replace("\n", "\r\n"),
        CSV.replace("\n", "\r"),
        "\n" + CSV.replace("\n2", "\n\n,\n2") + "\n\n",
        'sep=;\nid;text\n1;a café, big\n2;"say ""old""\ndog"',
        'id\ttext\n1\ta café, big\n2\t"say ""old""\ndog"',
        "Text\nExported on Monday, 3 May\n\n" + CSV,
        CSV.replace("id,text", "id, Text "),
        CSV.replace("text\n", "text,,\n").replace('big"', 'big",,'),
    ],
)
def test_csv_as_people_save_it(read, content):
    assert read("in.csv", content) == CLEAN


def test_an_encoding_is_asked_for_and_never_guessed(read):
    problem, good = read("in.csv", CSV.encode("cp1252"))
    assert "line 2" in problem and "--encoding windows-1252" in problem and good == CLEAN[1]
    assert read("in.csv", CSV.encode("cp1252"), encoding="windows-1252") == CLEAN


def test_bad_rows_do_not_take_others_with_them(read):
    found = read("in.csv", 'id,text\n1,"open\n2,fine\n3,too,many\n4\n5,last\n')
    assert [each[:9] if isinstance(each, str) else each["id"] for each in found] == [
        ", line 2:",
        "2",
        ", line 4:",
        ", line 5:",
        "5",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", "id,body\n1,big\n", "--text-field"),
        ("in.csv", "id,id,text\n1,2,big\n", "same name"),
        ("in.jsonl", '{"text": "big"', "line 1: it is not JSON"),
        ("in.jsonl", '\n["big"]', "line 2: it is not an object"),
        ("in.jsonl", '{"text": 3}', "holds a string"),
        ("in.jsonl", '{"text": "\\ud800"}', "surrogate"),
        ("in.jsonl", '{"text": "big", "targets": ["mine"]}', "overwrite its field 'targets'"),
        ("in.jsonl", "[" * 100_000, "not JSON"),
        ("in.txt", "x" * 1_000_001, "over 1,000,000 characters"),
        ("in.txt", "PK\x03\x04 a workbook", "binary data"),
        ("in.spacy", "nonsense", "not a DocBin"),
    ],
    ids=range(11),
)
def test_problems_name_their_cause(read, name, content, message):
    (problem,) = read(name, content)
    assert message in problem


def test_an_endless_line_is_not_held_in_memory(read, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 10)
    problem, good = read("in.txt", "x" * 95 + "\nbig")
    assert "line 1: the line is over" in problem and good == {"text": "big"}


def test_fields(read):
    assert read("in.jsonl", '{"Text": "big", "n": [1]}') == [{"text": "big", "n": [1]}]
    assert read("in.jsonl", '{"body": "big"}', text_field="body") == [
        {"body": "big", "text": "big"}
    ]
    assert read("in.txt", " one\u2028two \n\n") == [{"text": " one\u2028two "}]
