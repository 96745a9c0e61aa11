import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_lexsub.corpus.formats import cells, tables, text

CLEAN = [{"id": "1", "text": "a café, big"}, {"id": "2", "text": 'say "old"\ndog'}]
CSV = 'id,text\n1,"a café, big"\n2,"say ""old""\ndog"\n'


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
        "Reviews, May\n" + CSV,
        "Text,\n,\n" + CSV,
        "Author,Ann\n\n" + CSV,
        "Export of id, text, rating\n" + CSV,
        "Export of id,text\n" + CSV,
        'A 5" disk\n"Reviews\n' + CSV,
        CSV.replace("id,text", "id, Text "),
        '"id", "text"\n1, "a café, big"\n2, "say ""old""\ndog"\n',
        CSV.replace("text\n", "text,,\n").replace('big"', 'big",,'),
    ],
)
def test_csv_as_people_save_it(read, content):
    assert read("in.csv", content) == CLEAN


def test_a_row_that_groups_the_columns(read):
    assert read("in.csv", "Details,,Values\nid,text,n\n1,big,2\n") == [
        {"id": "1", "text": "big", "n": "2"}
    ]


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


@pytest.mark.parametrize("shape", ["{}", "1\t{}", "{}\t1", "1\t{}\t2"])
@pytest.mark.parametrize(
    "texts",
    [
        ['"It opens', "between", 'and closes"', "last"],
        ['"Hello"', '"Great film," he said.', 'a 5" disk', '"'],
        ["Dear John,", "We take audio, text, and video.", "a;text;b", "c;d;e", " indented"],
        ['"never closed', "next"],
    ],
)
def test_a_tsv_is_read_as_it_stands(read, shape, texts):
    header = shape.replace("1", "id").replace("2", "n").format("text")
    found = read("in.tsv", "\n".join([header, *map(shape.format, texts)]))
    assert [record["text"] for record in found] == texts


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("names", [["id", "text"], ["text", "id"], ["id", "text", "n"]])
def test_a_spreadsheets_tsv(read, quoting, names):
    texts = ['"Great film," he said.', "two\nlines", "a\ttab", '"Hello"', "plain"]
    rows, file = [dict.fromkeys(names, "1") | {"text": each} for each in texts], io.StringIO()
    writer = csv.DictWriter(file, names, dialect="excel-tab", quoting=quoting)
    writer.writeheader()
    writer.writerows(rows)
    assert read("in.tsv", file.getvalue()) == rows


def test_a_tsv_whose_quote_could_be_either(read):
    problem, *rest = read("in.tsv", 'id\ttext\tn\n1\t"open\t1\n2\tshort\n3\tclose"\t3\n')
    assert "may or may not run on to line 4" in problem and [r["id"] for r in rest] == ["2", "3"]


def test_one_column_of_csv_loses_no_comma(read):
    found = read("in.csv", 'text\nDear John,\nWe take audio, text, and video.\n"a, b"\ntext\n')
    assert all("put quotes" in problem for problem in found[:2])
    assert found[2:] == [{"text": "a, b"}, {"text": "text"}]


@pytest.mark.parametrize(
    "content",
    [
        "id,body\n1,big\n",
        "id,type,body\n1,image,x\n2,text,y\n3,text,z\n",
        "name,type,body\nann,text,y\nbob,image,z\n",
        "name,type,body\n\nann,text,y\n\nbob,image,z\n",
        "id,type,body\n1,image,x\n\n2,text,y\n3,text,z\n",
        "Title\nname;body\nann;audio,text,video\nbob;a,b,c\n",
        "body\nWe take audio, text, and video.\nmore\n",
        "type\nimage\ntext\nvideo\n",
    ],
)
def test_a_row_of_data_is_never_the_header(read, content):
    (problem,) = read("in.csv", content)
    assert "--text-field" in problem


@pytest.mark.parametrize(
    ("content", "message"),
    [("id,id,text\n1,2,big\n", "same name"), ("text,a;text\n1,2;3\n", "could be a header split")],
)
def test_an_ambiguous_header(read, content, message):
    (problem,) = read("in.csv", content)
    assert message in problem


def test_what_is_passed_over_is_reported(read, capsys):
    assert read("in.csv", "Reviews\n" + CSV + CSV) == CLEAN * 2
    errors = capsys.readouterr().err
    assert "line 2: this is taken for the header" in errors
    assert "line 6: the header is repeated" in errors


@pytest.mark.parametrize("name", ["in.csv", "in.tsv"])
def test_trimmed_rows_and_cells_of_many_lines(read, name):
    long = "line\n" * 10_001
    content = f'id,text,"the\nrating"\n1,big\n2,"{long}",5\n'
    assert read(name, content.replace(",", "\t") if name == "in.tsv" else content) == [
        {"id": "1", "text": "big", "the\nrating": ""},
        {"id": "2", "text": long, "the\nrating": "5"},
    ]


@pytest.mark.parametrize("body", ['2,"' + "line\n" * 300 + '"\n', 'a","b\n' * 150])
def test_quotes_that_stay_open_end_the_file_with_a_message(read, monkeypatch, body):
    monkeypatch.setattr(cells, "LONGEST_LINE", 1_000)
    first, *problems = read("in.csv", "id,text\n1,big\n" + body)
    assert first["text"] == "big" and "the rest is not read" in problems[-1]
    assert all(isinstance(each, str) for each in problems)


PIECES = st.sampled_from([*',;\t|"\n ', ", ", "a", "big", "7", "é", "text"])
CELLS = st.lists(PIECES, max_size=4).map("".join)
NAMES = st.lists(PIECES, max_size=2).map("".join)


@st.composite
def written_tables(draw):
    names = [f"{i}{draw(NAMES)}x" for i in "pqr"[: draw(st.integers(0, 3))]]
    names.insert(draw(st.integers(0, len(names))), "text")
    row = st.lists(CELLS, min_size=len(names), max_size=len(names))
    rows = draw(st.lists(row.filter(lambda cells: "".join(cells).strip()), max_size=5))
    delimiter, file = draw(st.sampled_from(",;\t|")), io.StringIO()
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([names, *rows])
    return file.getvalue(), delimiter, [dict(zip(names, cells)) for cells in rows]


@settings(max_examples=400)
@given(written_tables())
def test_a_table_reads_back_equal_or_gets_a_message(table):
    content, delimiter, rows = table
    lines, messages = text.read_lines(io.BytesIO(content.encode()), None), []
    try:
        usual = "\t" if delimiter == "\t" else ","
        found = [row for _, row in tables.read(lines, "text", usual, lambda *m: messages.append(m))]
    except ValueError as error:
        found = [str(error)]
    messages += [row for row in found if isinstance(row, str)]
    assert found == rows or messages
    # Nor may messages be the easy way out.
    plain = rows and all(name.isalpha() for name in rows[0]) and len(rows[0]) > 1
    if plain and delimiter != "\t" and content.count("text") == 1:
        assert found == rows and not messages


def test_reading_a_table_keeps_a_users_higher_field_limit():
    usual = csv.field_size_limit(10**9)
    cells.Splitter([], ",")
    assert csv.field_size_limit(usual) == 10**9
