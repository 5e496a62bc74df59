"""Headless Chromium."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service

from tests.support.programs import scratch_folder

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1500,900",
]


@contextmanager
def chromium() -> Iterator[webdriver.Chrome]:
    with scratch_folder() as folder:
        options = Options()
        options.binary_location = shutil.which("chromium") or "chromium"
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        # Chromium's sandbox refuses to run as root.
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        options.arguments.extend([*FLAGS, f"--user-data-dir={folder}", *as_root])
        environment = {**os.environ, "HOME": str(folder), "TMPDIR": str(folder)}
        driver = webdriver.Chrome(service=Service("chromedriver", env=environment), options=options)
        try:
            yield driver
        finally:
            driver.quit()
