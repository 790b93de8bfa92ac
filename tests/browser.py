"""Fixtures for tests in real Chromium."""

import shutil

import pytest

from tests.support import require

TOUCH_SCREEN, DESKTOP = {"width": 800, "height": 480}, {"width": 1366, "height": 768}


@pytest.fixture(scope="module")
def browser():
    """Per module: Playwright keeps an event loop running in this thread for as long as it lives."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "Chromium")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, or on anything that the content security policy blocks."""
    context = browser.new_context(viewport=TOUCH_SCREEN, ignore_https_errors=True)
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
    yield page
    context.close()
    assert not problems


_ACCESS = """() => {
  const problems = [];
  const numbers = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (colour) => numbers(colour).slice(0, 3).map((level) => level / 255)
    .map((level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4))
    .reduce((sum, level, index) => sum + level * [0.2126, 0.7152, 0.0722][index], 0.05);
  const ground = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return numbers(colour)[3] === 0 ? ground(element.parentElement) : colour;
  };
  for (const element of document.body.querySelectorAll("*")) {
    if (!element.checkVisibility({ visibilityProperty: true }) || element.closest(".unseen, :disabled")) continue;
    const said = element.outerHTML.slice(0, 80);
    if ([...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim())) {
      const ratio = light(getComputedStyle(element).color) / light(ground(element));
      if (Math.max(ratio, 1 / ratio) < 4.5) problems.push(`low contrast: ${said}`);
    }
    if (element.matches("input, select, textarea") && !element.labels.length && !element.ariaLabel)
      problems.push(`no label: ${said}`);
    if (element.matches("img:not([alt])")) problems.push(`no alternative text: ${said}`);
    const { width, height } = element.getBoundingClientRect();
    if (element.matches("button, .button") && Math.min(width, height) < 24) problems.push(`too small: ${said}`);
  }
  if (document.documentElement.scrollWidth > innerWidth) problems.push("the page scrolls sideways");
  if (document.querySelectorAll("h1").length !== 1) problems.push("there is not exactly one h1");
  return problems;
}"""


def barriers(page):
    """What stands against WCAG AA on the page as it is now: contrast, labels, size of targets, reflow."""
    return page.evaluate(_ACCESS)
