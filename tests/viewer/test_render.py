import os
import shutil

import pytest
import spacy

from spacy_lexsub import Substitute, render

HOSTILE = "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\">&amp;"
TEXT = f"It was an enormous mistake.\r\n{HOSTILE}"


@pytest.fixture
def doc():
    doc = spacy.blank("en")(TEXT)
    doc[3]._.substitutes = [Substitute("huge", 0.8, "huge"), Substitute("immense", 0.4, "immense")]
    doc[4]._.substitutes = [Substitute(HOSTILE, 0.5, "x")]
    return doc


@pytest.fixture(scope="module")
def browser(needs):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    needs(
        chromium and driver and spacy.util.is_package("selenium"),
        "chromium, chromedriver and selenium",
    )
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in (
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
    ):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE localhost")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def show(browser, tmp_path):
    def load(html):
        (tmp_path / "page.html").write_text(html, "utf-8")
        browser.get((tmp_path / "page.html").as_uri())
        return lambda name: browser.find_elements("css selector", f".lexsub-{name}")

    return load


def test_a_fragment_for_jupyter(doc):
    html = render(doc)
    assert html._repr_html_() == html and html.startswith("<div") and "http" not in html


def test_clicking_rewrites_the_sentence_and_copies_it(doc, show, browser):
    find = show(render(doc, page=True))
    assert find("text")[0].get_property("textContent") == TEXT
    find("target")[0].click()
    assert [each.text for each in find("word")] == ["huge", "immense", "enormous"]
    assert [each.size["width"] for each in find("bar")] == pytest.approx([64, 32], abs=1)
    find("option")[0].click()
    find("target")[1].click()
    find("option")[0].click()
    expected = f"It was a huge {HOSTILE}.\r\n{HOSTILE}"
    assert find("text")[0].get_property("textContent") == expected
    browser.execute_script(
        "navigator.clipboard.writeText = async (text) => { window.copied = text }"
    )
    find("copy")[0].click()
    assert browser.execute_script("return window.copied") == expected
    assert browser.title == "Substitutes"


def test_the_keyboard_and_two_views_on_a_page(doc, show, browser):
    from selenium.webdriver import ActionChains, Keys

    def press(*keys):
        ActionChains(browser).send_keys(*keys).perform()
        return [each.text[:17] for each in find("text")]

    find = show(render(doc) * 2)
    assert press(Keys.TAB, Keys.ENTER, Keys.ENTER) == ["It was a huge mis", "It was an enormou"]
    assert press(Keys.SPACE, Keys.DOWN, Keys.ENTER)[0] == "It was an immense"
    assert press(Keys.ENTER, Keys.ESCAPE)[0] == "It was an immense" and not find("menu")
    assert press(Keys.ENTER, Keys.UP, Keys.ENTER)[0] == "It was an enormou"
