"""Opens pages in one headless Chromium, and prints each to PDF.

For each PAGE.html it leaves PAGE.pdf, the text of the first screen (PAGE.first), of the whole screen
(PAGE.screen) and of the PDF (PAGE.print), and a line for each flaw (PAGE.flaws); with --pictures, also
PAGE.1.png and so on. Chromium calls home by itself, so run
this without a network, as browser.hpp does.
"""

import base64
import shutil
import subprocess
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

WIDTH, HEIGHT = 1280, 800
PICTURE_HEIGHT = 1500
A4 = {"paperWidth": 8.27, "paperHeight": 11.69}
PRINTED_WIDTH = 680  # pixels between the margins of A4

FIRST_SCREEN = """
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range(), seen = [];
while (walker.nextNode()) {
  range.selectNode(walker.currentNode);
  const box = range.getBoundingClientRect();
  if (box.height > 0 && box.bottom <= innerHeight) seen.push(walker.currentNode.data);
  if (box.top > 2 * innerHeight) break;
}
return seen.join(' ');
"""

FLAWS = """
const flaws = [], all = selector => [...document.querySelectorAll(selector)];
if (document.compatMode != 'CSS1Compat') flaws.push('quirks mode');
if (all('script, iframe, object, [src], link').length) flaws.push('a script or an outside resource');
for (const entry of performance.getEntriesByType('resource')) flaws.push('fetched ' + entry.name);
for (const link of all('a'))
  if (!document.getElementById(link.getAttribute('href').slice(1))) flaws.push('dead link ' + link.textContent);
if (document.documentElement.scrollWidth > innerWidth) flaws.push('wider than the window');
const edge = document.body.getBoundingClientRect().right - parseFloat(getComputedStyle(document.body).paddingRight);
for (const table of all('table'))
  if (table.getBoundingClientRect().right > edge + 1) flaws.push('too wide: ' + table.textContent.slice(0, 60));
for (const svg of all('svg[role=img]')) {
  if (/\\b-?(nan|inf)\\b/.test([...svg.children].map(shape => shape.cloneNode().outerHTML).join('')))
    flaws.push('a shape without a place in ' + svg.ariaLabel);
  const frame = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()])
                                                  .filter(([, box]) => box.width > 0);
  labels.forEach(([text, a], i) => {
    if (a.left < frame.left - 1 || a.right > frame.right + 1 || a.top < frame.top - 2 || a.bottom > frame.bottom + 2)
      flaws.push(`"${text}" is cut off`);
    for (const [other, b] of labels.slice(0, i))
      if (a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 3 && b.top < a.bottom - 3)
        flaws.push(`"${text}" overlaps "${other}"`);
  });
}
return flaws;
"""


def start():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # The sandbox cannot start as root, which is what we are in our own namespace.
    for flag in [
        "headless",
        "no-sandbox",
        "disable-gpu",
        "disable-dev-shm-usage",
        "hide-scrollbars",
        "no-first-run",
        "no-proxy-server",
        "disable-background-networking",
        "disable-component-update",
        "disable-sync",
        "disable-extensions",
    ]:
        options.add_argument("--" + flag)
    options.ignore_local_proxy_environment_variables()
    return webdriver.Chrome(
        service=Service(shutil.which("chromedriver")), options=options
    )


def emulate(browser, media, width):
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
    screen = {"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)


def capture(browser, command, arguments, file):
    file.write_bytes(
        base64.b64decode(browser.execute_cdp_cmd(command, arguments)["data"])
    )


def photograph(browser, page):
    height = browser.execute_script("return document.documentElement.scrollHeight")
    for number, top in enumerate(range(0, height, PICTURE_HEIGHT), 1):
        clip = {
            "x": 0,
            "y": top,
            "width": WIDTH,
            "height": min(PICTURE_HEIGHT, height - top),
            "scale": 1,
        }
        arguments = {"clip": clip, "captureBeyondViewport": True}
        capture(
            browser,
            "Page.captureScreenshot",
            arguments,
            page.with_name(f"{page.stem}.{number}.png"),
        )


def render(browser, page, picture):
    emulate(browser, "screen", WIDTH)
    browser.get(page.as_uri())
    flaws = browser.execute_script(FLAWS)
    page.with_suffix(".first").write_text(browser.execute_script(FIRST_SCREEN), "utf-8")
    page.with_suffix(".screen").write_text(
        browser.execute_script("return document.body.innerText"), "utf-8"
    )
    if picture:
        photograph(browser, page)
    emulate(browser, "print", PRINTED_WIDTH)
    flaws += ["in print: " + flaw for flaw in browser.execute_script(FLAWS)]
    page.with_suffix(".flaws").write_text(
        "".join(flaw + "\n" for flaw in flaws), "utf-8"
    )
    capture(browser, "Page.printToPDF", A4, page.with_suffix(".pdf"))
    subprocess.run(
        ["pdftotext", "-layout", page.with_suffix(".pdf"), page.with_suffix(".print")],
        check=True,
    )


if __name__ == "__main__":
    with start() as chromium:
        for name in sys.argv[1:]:
            if name != "--pictures":
                render(chromium, Path(name).resolve(), "--pictures" in sys.argv)
