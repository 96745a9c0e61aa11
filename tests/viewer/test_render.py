import html

import pytest
import spacy

from spacy_lexsub import Substitute, render, replace
from spacy_lexsub.types import NO_CHANCES_KEY
from tests.browser import DESKTOP, HOSTILE, PHONE

TEXT = f"😀 It was an enormous mistake.\r\n{HOSTILE}\xa0!\n"
TEN = "huge immense vast great large giant massive colossal tremendous monumental".split()


def doc_of(text, **words):
    """Scores fall from 0.8 by halves."""
    doc = spacy.blank("en")(text)
    for token in doc:
        if found := words.get(token.text.split("<")[0].split(">")[-1]):
            token._.substitutes = [Substitute(w, 0.8 / 2**i, w) for i, w in enumerate(found)]
    return doc


@pytest.fixture
def doc():
    return doc_of(TEXT, enormous=TEN[:3], mistake=[HOSTILE])


@pytest.fixture
def show(reader, tmp_path):
    def load(page, name="page.html"):
        (tmp_path / name).write_text(page, "utf-8-sig", newline="")
        reader.driver.get((tmp_path / name).as_uri())

    return load


def choose(reader, target, row):
    reader.click(reader.find("target")[target])
    reader.click(reader.find("option")[row])


def test_a_fragment_for_jupyter(doc):
    page = render(doc)
    assert page._repr_html_() == page and page.startswith("<div") and "http" not in page


def test_choosing_undoing_and_copying_by_mouse(doc, show, reader):
    show(render(doc, page=True))
    assert reader.texts("text") == [TEXT] and "Click a marked word" in reader.texts("hint")[0]
    choose(reader, 0, 0)
    choose(reader, 1, 0)
    expected = TEXT.replace("an enormous mistake", f"a huge {HOSTILE}")
    assert reader.texts("text") == [expected]
    reader.click(reader.find("reset")[0])
    assert reader.texts("text") == [TEXT]
    reader.click(reader.find("undo")[0])
    reader.click(reader.find("copy")[0])
    reader.wait(lambda: reader.texts("status") == ["Copied"])
    assert reader.pasted() == {"text/plain": expected}
    assert reader.driver.title == "Substitutes"


def test_copying_without_the_clipboard_api_is_exact_and_honest(doc, show, reader):
    show(render(doc, page=True))
    reader.run("navigator.clipboard.writeText = () => Promise.reject()")
    reader.click(reader.find("copy")[0])
    assert reader.texts("status") == ["Copied"] and reader.pasted() == {"text/plain": TEXT}
    reader.run("document.execCommand = () => false")
    reader.click(reader.find("copy")[0])
    assert "refused" in reader.texts("status")[0]


def test_the_edits_are_those_of_replace(show, reader):
    doc = doc_of(
        "An <b>enormous</b> bite of the dogs' food, and an odd one.",
        enormous=["huge"],
        dogs=["children"],
        an=["this"],
        odd=["strange"],
    )
    show(render(doc, page=True))
    tokens, chosen = [token for token in doc if token._.substitutes], {}
    for i in (0, 1, 3, 2):
        choose(reader, i, 0)
        chosen[tokens[i]] = tokens[i]._.substitutes[0]
        assert reader.texts("text") == [replace(doc, chosen).text]
    assert reader.texts("text") == [
        "A <b>huge</b> bite of the children's food, and this strange one."
    ]


def test_the_keyboard_alone(show, reader):
    show(render(doc_of("an enormous dog " * 100, enormous=TEN[:3], dog=["cat"]), page=True))

    def start():
        return reader.texts("text")[0].partition(" an enormous")[0]

    reader.press("TAB", "ENTER", "DOWN", "ENTER", "RIGHT", "SPACE", "SPACE")
    assert start() == "an immense cat"
    reader.press("LEFT", "ENTER")
    assert reader.focused().startswith("immense")
    reader.press("ENTER", "ENTER", "END", "ENTER")
    assert start() == "an enormous cat"
    reader.press("zz", holding="CONTROL")
    assert start() == "an immense dog"
    reader.press("y", holding="CONTROL")
    assert start() == "an immense cat"
    reader.press("END")
    assert reader.driver.switch_to.active_element == reader.find("target")[199]
    reader.press("TAB")
    assert reader.focused() == "Copy text"


def test_escape_after_a_click_on_the_padding(doc, show, reader):
    show(render(doc, page=True))
    reader.click(reader.find("target")[0])
    reader.click(reader.find("legend")[0])
    assert reader.find("menu")
    reader.press("ESCAPE")
    assert not reader.find("menu") and reader.focused() == "enormous"


@pytest.mark.parametrize("size", [PHONE, DESKTOP, (320, 720)])
def test_every_row_shows_wherever_the_word_is(size, show, reader):
    reader.resize(*size)
    show(render(doc_of("\n" * 30 + "it was all so enormous" + "\n" * 30, enormous=TEN), page=True))
    (word,) = reader.find("target")
    for block in ("end", "center", "start"):
        reader.run("arguments[0].scrollIntoView({block: arguments[1]})", word, block)
        reader.click(word)
        assert len(reader.texts("option")) == 11 and reader.hidden_rows() == 0
        height = reader.box(reader.find("option")[0])["height"]
        assert height >= (32 if size == DESKTOP else 44)
        assert reader.run("return document.documentElement.scrollWidth") <= size[0]
        reader.press("ESCAPE")


def test_the_menu_follows_a_rotation(show, reader):
    reader.resize(*PHONE)
    show(render(doc_of("it was so " * 9 + "enormous", enormous=TEN[:3]), page=True))
    (word,) = reader.find("target")
    reader.click(word)
    before = reader.box(word)["bottom"]
    reader.resize(*PHONE[::-1])
    reader.wait(lambda: reader.box(word)["bottom"] != before)
    (menu,) = reader.find("menu")
    reader.wait(lambda: 0 < reader.box(menu)["top"] - reader.box(word)["bottom"] < 8)
    assert reader.hidden_rows() == 0


def test_a_double_click_in_a_second_view_moves_and_changes_nothing(show, reader):
    text = "enormous" + " and so on" * 6 + " dog"
    show(render(doc_of(text, enormous=TEN, dog=TEN)) * 2)
    words = reader.find("target")
    place = reader.box(words[3])
    reader.click(words[0])
    reader.click(words[3], times=2)
    assert reader.texts("text") == [text, text] and reader.box(words[3]) == place
    assert reader.texts("title") == ["Instead of “dog”"]
    reader.press("ENTER")
    reader.driver.refresh()
    assert reader.texts("text") == [text, text.replace("dog", "huge")]


def test_a_saved_page_keeps_its_edits_and_works(doc, show, reader):
    show(render(doc, page=True))
    choose(reader, 0, 0)
    reader.click(reader.find("target")[1])
    show(reader.driver.page_source, "saved.html")
    assert reader.texts("text") == [TEXT.replace("an enormous", "a huge")]
    assert not reader.find("menu")
    choose(reader, 0, -1)
    assert reader.texts("text") == [TEXT]


def test_a_small_frame_without_storage_grows_and_warns_before_leaving(show, reader):
    view = html.escape(render(doc_of("enormous", enormous=TEN)))
    show(f'<iframe sandbox="allow-scripts" width=700 height=200 srcdoc="{view}"></iframe>')
    reader.driver.switch_to.frame(0)
    leave = "return dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert reader.run(leave)
    reader.run("document.querySelector('.lexsub-target').click()")
    assert reader.box(reader.find("view")[0])["height"] > 300
    reader.run("document.querySelector('.lexsub-option').click()")
    assert reader.texts("text") == ["huge"] and not reader.run(leave)


def test_what_is_unsure_is_marked(show, reader):
    doc = doc_of("an enormous dog", enormous=TEN[:3])
    doc[2]._.substitutes = [Substitute("cat", 0.399, "cat")]
    show(render(doc, page=True))
    assert reader.texts("target.lexsub-weak") == ["dog"] and "unsure" in reader.texts("hint")[0]
    reader.click(reader.find("target")[0])
    assert reader.texts("score") == ["80%", "40%", "20%?"]
    assert [each.size["width"] for each in reader.find("bar")] == pytest.approx([45, 22, 11], abs=1)
    assert "chance" in reader.texts("legend")[0]
    reader.click(reader.find("option")[2])
    assert reader.texts("target.lexsub-unsure") == ["vast"]


@pytest.mark.parametrize("score, noted", [(-3.5, False), (0.25, True)])
def test_the_papers_scores_are_not_shown_as_chances(score, noted, show, reader):
    doc = doc_of("dog")
    doc[0]._.substitutes = [Substitute("cat", score, "cat")]
    doc.user_data[NO_CHANCES_KEY] = noted
    show(render(doc, page=True))
    reader.click(reader.find("target")[0])
    assert reader.texts("score") == [f"{score:.2f}"] and "not chances" in reader.texts("legend")[0]
    assert not reader.find("unsure") and not reader.find("weak")


def test_the_dark_theme(doc, show, reader):
    def brightness(name):
        colour = reader.find("view")[0].value_of_css_property(name)
        return int(colour.partition("(")[2].partition(",")[0])

    show(render(doc, page=True))
    assert brightness("color") < 60 and brightness("background-color") > 200
    reader.prefer("dark")
    assert brightness("color") > 200 and brightness("background-color") < 60
