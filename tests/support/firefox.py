"""Opens reports in the Firefox of browser.yml, which `./dev` fetches."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver


@contextmanager
def offline_firefox() -> Iterator[webdriver.Firefox]:
    home = Path(os.environ["SKIDPAD_BROWSER"])
    options = webdriver.FirefoxOptions()
    options.binary_location = str(home / "bin" / "FirefoxApp" / "firefox")
    options.add_argument("--headless")
    options.enable_bidi = True  # To hear of errors in a page's scripts.
    options.set_preference("network.dns.disabled", True)
    libraries = {"LD_LIBRARY_PATH": str(home / "lib"), "FONTCONFIG_PATH": str(home / "etc/fonts")}
    service = webdriver.FirefoxService(
        str(home / "bin" / "geckodriver"), env=os.environ | libraries
    )
    with webdriver.Firefox(options, service) as browser:
        browser.set_window_size(1280, 900)
        yield browser
