"""One Chromium for all the tests of pages, and what a reader can do in it."""

import atexit
import functools
import os
import shutil
from importlib.util import find_spec

import pytest

HOSTILE = "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\">&amp;"
PHONE, DESKTOP = (390, 720), (1280, 800)


@functools.cache
def chromium():
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in (
        "headless",
        "disable-gpu",
        "disable-quic",
        "no-first-run",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
        "disable-smooth-scrolling",
        "host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE localhost , EXCLUDE 127.0.0.1",
    ):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    atexit.register(driver.quit)
    return driver


class Reader:
    def __init__(self):
        self.driver = chromium()
        self.run = self.driver.execute_script
        self.resize(*DESKTOP)
        self.prefer("light")

    def resize(self, width, height, scale=1):
        phone = min(width, height) < 500
        metrics = {"width": width, "height": height, "deviceScaleFactor": scale, "mobile": phone}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def find(self, name):
        return self.driver.find_elements("css selector", f".lexsub-{name}")

    def texts(self, name):
        found = "[...document.querySelectorAll(arguments[0])]"
        return self.run(f"return {found}.map((each) => each.textContent)", f".lexsub-{name}")

    def focused(self):
        return self.run("return document.activeElement.textContent")

    def press(self, *keys, holding=None):
        """Keys go by selenium's names, such as "ENTER"; other strings are typed."""
        from selenium.webdriver import ActionChains, Keys

        actions = ActionChains(self.driver)
        if holding:
            actions.key_down(getattr(Keys, holding))
        actions.send_keys(*(getattr(Keys, key, key) for key in keys))
        if holding:
            actions.key_up(getattr(Keys, holding))
        actions.perform()

    def mouse(self, kind, x, y, count=1):
        event = {"type": f"mouse{kind}", "x": x, "y": y, "button": "left", "clickCount": count}
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def click_at(self, x, y, times=1):
        for count in range(1, times + 1):
            self.mouse("Pressed", x, y, count)
            self.mouse("Released", x, y, count)

    def box(self, element):
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", element)

    def click(self, element, times=1):
        """Where it is now: selenium's own click would first scroll to it."""
        box = self.box(element)
        self.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, times)

    def wait(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.driver, 30, 0.02).until(lambda _: condition())

    def hidden_rows(self):
        """How many of the menu's rows are off the screen, or covered."""
        return self.run("""
            return [...document.querySelectorAll(".lexsub-option")].filter((row) => {
              const { left, right, top, bottom } = row.getBoundingClientRect();
              return [[left + 8, top + 3], [right - 8, bottom - 3]].some(
                ([x, y]) => !row.contains(document.elementFromPoint(x, y)));
            }).length""")

    def pasted(self):
        """What the clipboard holds, by type."""
        self.run("""
            const field = document.body.appendChild(document.createElement("textarea"));
            field.onpaste = ({ clipboardData: data }) => {
              window.pasted = Object.fromEntries(data.types.map((t) => [t, data.getData(t)]));
              field.remove();
            };
            window.pasted = null;
            field.focus();""")
        self.press("v", holding="CONTROL")
        return self.wait(lambda: self.run("return window.pasted"))

    def errors(self):
        """What scripts raised, or the page's policy refused, since the last call."""
        log = self.driver.get_log("browser")
        return [entry["message"] for entry in log if entry["source"] != "network"]


@pytest.fixture
def reader(needs):
    needs(
        shutil.which("chromium") and shutil.which("chromedriver") and find_spec("selenium"),
        "chromium, chromedriver and selenium",
    )
    reader = Reader()
    yield reader
    assert reader.errors() == []
