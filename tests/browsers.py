"""A few things that a user does in a tab, alike in Chromium and in Firefox."""

import json
import shutil
import time
from pathlib import Path

import pytest


def started_firefox():
    if not (driver := shutil.which("geckodriver")):
        pytest.skip("geckodriver is not on the PATH")
    from selenium import webdriver

    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # its own services have no business here
    beside = Path(driver).with_name("FirefoxApp") / "firefox"  # conda's
    options.binary_location = str(beside) if beside.exists() else shutil.which("firefox")
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def until(is_so, seconds=120):
    deadline = time.monotonic() + seconds
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Tab:
    def _all(self, selector, of_each):
        return f"[...document.querySelectorAll({json.dumps(selector)})].map((one) => {of_each})"

    def shown(self, selector):
        """Return the values of fields, and the texts of anything else that is not hidden."""
        text = "one.matches('input, select, textarea') ? one.value : one.textContent.trim()"
        found = self.evaluate(self._all(selector, f"one.closest('[hidden]') ? null : {text}"))
        return [each for each in found or () if each is not None]

    def shows(self, selector, text=""):
        until(lambda: any(text in each for each in self.shown(selector)))

    def lacks(self, selector):
        until(lambda: not self.shown(selector))

    def _reach(self, selector):
        self.shows(selector)
        self.evaluate(
            self._all("details", f"one.open ||= !!one.querySelector({json.dumps(selector)})")
        )

    def choose(self, selector, value):
        self._reach(selector)
        self._choose(selector, value)

    def click(self, selector):
        self._reach(selector)
        self._click(selector)

    def type(self, selector, text):
        """Type over what the field holds, and stay in it."""
        self.click(selector)
        self.evaluate("document.activeElement.select()")
        self._keys(text)


class ChromiumTab(Tab):
    def __init__(self, page, home, address):
        self._page, self._home = page, home
        self.reload = page.reload
        self.goto(address)

    def goto(self, address):
        self._page.goto(self._home + address)

    def evaluate(self, script):
        from playwright.sync_api import Error

        try:
            return self._page.evaluate(script)
        except Error as error:
            assert "context was destroyed" in error.message  # the page is being left

    def _click(self, selector):
        self._page.locator(selector).first.click()

    def _choose(self, selector, value):
        self._page.select_option(selector, value)

    def _keys(self, text):
        self._page.keyboard.type(text)

    def upload(self, selector, path):
        self._page.set_input_files(selector, path)


class FirefoxTab(Tab):
    def __init__(self, fox, home, address):
        fox.switch_to.new_window("window")
        fox.set_window_size(1280, 900)
        self._driver, self._handle, self._home = fox, fox.current_window_handle, home
        self.goto(address)

    @property
    def _fox(self):
        if self._driver.current_window_handle != self._handle:
            self._driver.switch_to.window(self._handle)
        return self._driver

    def goto(self, address):
        self._fox.get(self._home + address)

    def reload(self):
        self._fox.refresh()

    def evaluate(self, script):
        from selenium.common import JavascriptException

        try:
            return self._fox.execute_script(f"return {script}")
        except JavascriptException as error:
            assert "unloaded" in error.msg  # the page is being left

    def _act(self, selector, action):
        from selenium.common import ElementNotInteractableException, StaleElementReferenceException

        def has_acted():
            try:
                self.evaluate(self._all(selector, "one") + "[0].scrollIntoView({block: 'center'})")
                action(self._fox.find_element("css selector", selector))
            except (StaleElementReferenceException, ElementNotInteractableException):
                return False  # a refresh has replaced it
            return True

        until(has_acted)

    def _click(self, selector):
        self._act(selector, lambda element: element.click())

    def _choose(self, selector, value):
        from selenium.webdriver.support.select import Select

        self._act(selector, lambda element: Select(element).select_by_value(value))

    def _keys(self, text):
        from selenium.webdriver import ActionChains

        ActionChains(self._fox).send_keys(text.replace("\n", "\ue007")).perform()

    def upload(self, selector, path):
        self._fox.find_element("css selector", selector).send_keys(str(path))
