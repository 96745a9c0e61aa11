import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_lexsub import replace
from spacy_lexsub.lexicon import lexicon_for
from spacy_lexsub.pipeline.extensions import stored_targets, targets_as_json
from spacy_lexsub.text.marks import BREAK, HIDDEN, OPAQUE, marked
from spacy_lexsub.text.markup import prose_range, prose_text
from spacy_lexsub.text.targets import select_targets, target_at

NLP, ENGLISH = spacy.blank("en"), lexicon_for("en")


def served(doc):
    return [prose_text(each) for each in select_targets(doc, "content", ENGLISH)]


@pytest.mark.parametrize(
    "code",
    [
        *"{name} {user.name} {0:large} ${total} $amount #happy @support <customer>".split(),
        "%(count)s",
        *"%NAME% [MASK] [[page]] :smile: CalledProcessError getUser max_size utf8 A/C km/h".split(),
        *"os.path config.yaml print() len(items_1) size=large --verbose /usr/local/share".split(),
        *r"src/main.py C:\Users\guest https://example.com/big-house ana@example.com".split(),
        "{{ item }}",
        "{% if user %}",
        "<first name>",
        "`large file`",
        "``a `big` tick``",
        "<code>open file</code>",
        "<!-- old note -->",
        '<img alt="red car" src="car.png">',
        '{"size": "large"}',
        "__init__",
    ],
)
def test_code_and_placeholders_get_nothing(reader, target_of, code):
    doc = reader(f"We bought {code} for the house.")
    assert served(doc) == ["bought", "house"]
    inside = doc.char_span(10, 10 + len(code), alignment_mode="expand")
    assert all(target_at(doc, 10 + i, ENGLISH) is None for i in range(len(code)))
    assert not target_of(doc, inside.text).replaceable


@pytest.mark.parametrize(
    "text",
    [
        "Read the <strong>short</strong> guide.",
        '<p class="big note">Read the short guide</p>',
        "<ul><li>Read the short guide.</li></ul>",
        "<note>Read the short guide</note><style>p { color: red }</style>",
        "Read the [short guide](https://example.com/long-page).",
        'Read the [short guide](docs/page.md "long title").',
        "Read the [short guide][help].\n\n[help]: https://example.com/page",
        "Read the ![short guide](big.png)",
        "Read the **short** ~~guide~~.",
        "> - Read the _short_\r\n>   [guide](page.html) `right now`",
        "Read the short guide:\n\n```\nopen the door\n```\n",
        "Read the short guide:\n\n~~~sh\nopen the door\n~~~\n",
        "Read the short guide:\n\n    result = open(door)\n    return result\n",
        "---\ntitle: big house\n---\n# Read the short guide",
        "|Read the |short|\n|-|-|\n| guide | |",
        "Read the short&nbsp;&amp; guide",
    ],
)
def test_the_prose_within_markup_is_served_and_edited_alone(reader, target_of, text):
    doc = reader(text)
    assert served(doc) == ["Read", "short", "guide"]
    for word in ("short", "guide"):
        target = target_of(doc, word)
        assert (target.text, target.replaceable) == (word, True)
        span = target_at(doc, text.index(word), ENGLISH)
        new = replace(doc, {span: "new text"})
        assert new.text == text.replace(word, "new text")
        (edit,) = new._.lexsub_edits
        assert (edit.start_char, edit.end_char, edit.old) == (*prose_range(span), word)


@pytest.mark.parametrize(
    "text",
    [
        "    The old house stood empty;\n    nobody came.",
        "A note:\n\n\tthe old house (see above) stood empty",
        "~~~~~~~~~~\nThe old house stood empty.\n~~~~~~~~~~",
        "``The old house,'' he said, ``stood empty.''",
        "I don`t like the old house and can`t stay.",
        "If x<y then the old house is dear, and z>0.",
        "It is 3 < 5 and the old house > the new one <3",
        "It costs $5, or 20% more, for the old house(s) & land.",
        "The old/new house, and its land -- cheap -is it?",
        "[Ana]: Lovely\n\nThe house [the old one] is {a very big} mess * 2 * 3.",
    ],
)
def test_odd_prose_is_not_taken_for_code(text):
    assert marked(text) == text


@pytest.mark.parametrize("name", "title textarea iframe xmp plaintext script style".split())
def test_a_placeholder_named_like_a_raw_text_element_hides_no_later_tag(name):
    text = f"Dear <{name}>, a <strong>big</strong> house"
    assert marked(text) == f"Dear {OPAQUE * (len(name) + 2)}, a {HIDDEN * 8}big{HIDDEN * 9} house"


def test_a_script_is_not_searched_for_tags():
    script = "<SCRIPT>open('<!-- <a href=')</SCRIPT >"
    assert marked(f"{script}<b>big</b>") == f"{BREAK * len(script)}{HIDDEN * 3}big{HIDDEN * 4}"


def test_a_character_reference_past_pythons_limit_on_digits():
    reference = f"&#{'9' * 5000};"
    assert marked(f'<a title="{reference}">{reference} big</a>').endswith(f" big{HIDDEN * 4}")


def test_the_encoder_reads_marked_up_prose_as_plain(target_of):
    plain = target_of(NLP("It is a big house."), "big")
    for text in ['<p>It is a <a href="x">big</a> house.</p>', "It is a [big](a.md) **house**."]:
        assert target_of(NLP(text), "big") == plain


def test_a_word_that_markup_cuts_in_two_is_left_alone():
    assert served(NLP("an <b>un</b>happy caf&eacute; with {n}items or `Doc`-like things")) == [
        "things"
    ]


def test_substitutes_and_offsets_leave_the_markup_out(tiny_nlp):
    text = "See the [guide](https://example.com/a) now"
    (found, *_) = [t for t in targets_as_json(stored_targets(tiny_nlp()(text))) if t["start"] == 9]
    assert (found["end"], found["text"]) == (14, "guide")
    assert found["substitutes"] and not any("]" in each["text"] for each in found["substitutes"])


FRAGMENTS = "big |a |<b>|</b>|<|>|`|```|[|]|(|)|](x.md)|{|}|*|_|\n|\r|    |<![|<!--|&|-|'s|\0|é"


@given(st.lists(st.sampled_from(FRAGMENTS.split("|")), max_size=20).map("".join))
def test_any_text_keeps_its_length_and_its_markup(text):
    prose, doc = marked(text), NLP(text)
    assert all(new in (old, HIDDEN, BREAK, OPAQUE) for old, new in zip(text, prose, strict=True))
    new = replace(doc, dict.fromkeys(select_targets(doc, "content", ENGLISH), "odd"))
    for edit in reversed(new._.lexsub_edits):
        assert prose[edit.start_char : edit.end_char] == edit.old
        text = text[: edit.start_char] + edit.new + text[edit.end_char :]
    assert text == new.text
