import pytest

from tests.browser import HOSTILE, PHONE

TEXT = "😀 It was an old house, and she gave up."


@pytest.fixture
def visit(reader, address):
    def load(text, where=address):
        reader.driver.get(where)
        reader.run("document.querySelector('textarea').select()")
        reader.driver.execute_cdp_cmd("Input.insertText", {"text": text})

    return load


def text_of(reader):
    return reader.run("return document.querySelector('textarea').value")


def edges_of(reader, word):
    """Where a word of the editor begins and ends, and its height on the screen."""
    return reader.run(
        """
        const mirror = document.querySelector(".lexsub-mirror"), range = new Range();
        const node = [...mirror.childNodes].find((each) => each.data?.includes(arguments[0]));
        range.setStart(node, node.data.indexOf(arguments[0]));
        range.setEnd(node, range.startOffset + arguments[0].length);
        const { left, right, top, bottom } = range.getBoundingClientRect();
        return [left, right, (top + bottom) / 2];""",
        word,
    )


def click_word(reader, word):
    _, right, y = edges_of(reader, word)
    reader.click_at(right - 2, y)


def menu_words(reader):
    reader.wait(lambda: reader.texts("menu"))
    return reader.texts("word")


def edited(text, substitute):
    units = text.encode("utf-16-le")
    for edit in reversed(substitute["edits"]):
        new = edit["new"].encode("utf-16-le")
        units = units[: 2 * edit["start_char"]] + new + units[2 * edit["end_char"] :]
    return units.decode("utf-16-le")


def test_by_mouse(visit, reader, ask):
    text = f"{TEXT}\n{HOSTILE}</textarea>"
    visit(text)
    found = ask(text, offset=14)["substitutes"]
    click_word(reader, "old")
    assert menu_words(reader) == [each["text"] for each in found]
    assert [score.endswith("?") for score in reader.texts("score")] == [
        each["score"] < 0.4 for each in found
    ]
    row = [len(each["edits"]) for each in found].index(2)
    reader.click(reader.find("option")[row])
    assert text_of(reader) == edited(text, found[row]) and "was a " in text_of(reader)
    reader.click(reader.find("undo")[0])
    assert text_of(reader) == text
    reader.click(reader.find("redo")[0])

    left, right, y = edges_of(reader, "she gave")
    for kind, x in (("Pressed", left + 1), ("Moved", right - 1), ("Released", right - 1)):
        reader.mouse(kind, x, y)
    reader.wait(lambda: reader.texts("title") == ["Instead of “she gave”"])
    reader.click(reader.find("copy")[0])
    reader.wait(lambda: reader.texts("status") == ["Copied"])
    assert not reader.find("menu") and reader.pasted() == {"text/plain": edited(text, found[row])}
    assert reader.driver.title == "lexsub playground"
    loaded = reader.run("return performance.getEntriesByType('resource').map((each) => each.name)")
    assert set(loaded) == {f"{reader.driver.current_url}suggest"}


def test_by_keyboard_alone(reader, ask, address):
    text = "It was an old"
    second = ask(text, offset=11)["substitutes"][1]
    reader.driver.get(address)
    reader.press(*["TAB"] * 6)
    reader.press("a", holding="CONTROL")
    reader.press(text)
    reader.press("ENTER", holding="CONTROL")
    assert menu_words(reader)
    reader.press("ESCAPE")
    assert not reader.find("menu")
    reader.press("ENTER", holding="CONTROL")
    assert menu_words(reader)
    reader.press("DOWN", "ENTER", " one")
    assert text_of(reader) == f"{edited(text, second)} one"
    reader.press("zz", holding="CONTROL")
    assert text_of(reader) == text
    reader.press("TAB", holding="SHIFT")
    reader.press("ENTER")
    reader.wait(lambda: reader.texts("status") == ["Copied"])
    assert reader.pasted() == {"text/plain": text}


def test_a_click_leaves_the_reader_free_to_type_and_a_late_answer_is_dropped(visit, reader):
    visit(TEXT)
    click_word(reader, "old")
    assert menu_words(reader)
    reader.press("er")
    assert "an older house" in text_of(reader) and not reader.find("menu")
    _, right, y = edges_of(reader, "up.")
    reader.click_at(right + 100, y)
    assert reader.texts("status") == [""]

    reader.run("""
        const real = fetch;
        window.fetch = async (url, options) => {
          const answer = await (await real(url, { ...options, signal: null })).json();
          await new Promise((resolve) => (window.deliver = resolve));
          return { ok: true, json: () => answer };
        };""")
    click_word(reader, "house")
    reader.wait(lambda: reader.run("return !!window.deliver"))
    reader.press("HOME", "So ")
    reader.run("deliver()")
    assert not reader.find("menu") and text_of(reader).startswith("So ")


def test_choosing_a_level_asks_again(visit, reader, ask):
    plain, harder = (
        [each["text"] for each in ask(TEXT, offset=18, level=level)["substitutes"]]
        for level in (None, "harder")
    )
    visit(TEXT)
    click_word(reader, "house")
    assert menu_words(reader) == plain != harder
    reader.click(reader.find("levels input")[2])
    reader.wait(lambda: reader.texts("title") == ["Harder than “house”"])
    assert reader.texts("word") == harder != []
    reader.driver.refresh()
    assert reader.find("levels input")[2].is_selected()
    reader.click(reader.find("levels input")[0])


def test_on_a_phone_the_text_survives_a_reload_and_a_stopped_server(visit, reader, serving):
    reader.resize(*PHONE)
    text = "Some words go here.\n" * 12 + TEXT
    with serving() as address:
        visit(text, address)
        reader.driver.refresh()
        assert text_of(reader) == text
    click_word(reader, "old")
    reader.wait(lambda: "does not answer" in reader.texts("status")[0])
    reader.press("er")
    with serving(int(address.rpartition(":")[2])):
        reader.run("sessionStorage.clear()")  # as in a new tab
        reader.driver.refresh()
        assert text_of(reader) == text.replace("old", "older")
        click_word(reader, "house")
        assert len(menu_words(reader)) == 5 and reader.hidden_rows() == 0
    assert reader.run("return document.documentElement.scrollWidth") == PHONE[0]
