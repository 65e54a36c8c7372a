#!/usr/bin/python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Opens pages in Chromium and prints what is wrong with them: errors, requests, overflow at the
width of a desktop and of a phone, and tables that do not sort. It speaks the DevTools protocol
through a pipe, so it needs no driver and opens no port."""

import argparse
import base64
import json
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

Message = dict[str, Any]

DEADLINE_SECONDS = 300
VIEWS = {"desktop": (1280, 800, "light"), "dark": (1280, 800, "dark"), "phone": (360, 740, "light")}
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-pipe --hide-scrollbars""".split()
INSPECTION = Path(__file__).with_name("inspect.js").read_text()


class Browser:
    """One tab. Events collect in a list until the caller clears it."""

    def __init__(self, profile: str) -> None:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        if not program:
            sys.exit("chromium is not on the PATH, and CHROMIUM does not name it")
        arguments = [program, *FLAGS, f"--user-data-dir={profile}"]
        arguments.append("--host-resolver-rules=MAP * ~NOTFOUND")
        if os.geteuid() == 0:
            arguments.append("--no-sandbox")
        its_input, self.requests = os.pipe()
        self.replies, its_output = os.pipe()
        actions = [
            (os.POSIX_SPAWN_DUP2, its_input, 3),
            (os.POSIX_SPAWN_DUP2, its_output, 4),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        self.pid = os.posix_spawn(program, arguments, os.environ, file_actions=actions)
        os.close(its_input)
        os.close(its_output)
        self.unread = b""
        self.events: list[Message] = []
        self.session: Message = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def receive(self) -> Message:
        while b"\0" not in self.unread:
            chunk = os.read(self.replies, 1 << 20)
            if not chunk:
                sys.exit("Chromium has ended")
            self.unread += chunk
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method: str, **parameters: Any) -> Message:
        request = {"id": 1, "method": method, "params": parameters, **self.session}
        os.write(self.requests, json.dumps(request).encode() + b"\0")
        while "id" not in (message := self.receive()):
            self.events.append(message)
        if "error" in message:
            sys.exit(f"{method}: {message['error']}")
        return message["result"]

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in reply:
            sys.exit(str(reply["exceptionDetails"]))
        return reply["result"].get("value")

    def load(self, address: str) -> None:
        self.events.clear()
        self.call("Page.navigate", url=address)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.events.append(self.receive())

    def show(self, view: str) -> None:
        width, height, scheme = VIEWS[view]
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])

    def close(self) -> None:
        os.close(self.requests)
        os.waitpid(self.pid, 0)


def event_faults(events: list[Message], address: str) -> list[str]:
    faults = []
    for event in events:
        method, details = event["method"], event["params"]
        if method == "Network.requestWillBeSent":
            if details["request"]["url"] not in (address, "data:,"):
                faults.append(f"requests {details['request']['url']}")
        elif method in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            faults.append(f"{method}: {details}")
    return faults


def save_pictures(browser: Browser, stem: Path) -> None:
    for view in VIEWS:
        browser.show(view)
        size = browser.call("Page.getLayoutMetrics")["cssContentSize"]
        picture = browser.call("Page.captureScreenshot", captureBeyondViewport=True,
                               clip={**size, "scale": 1})
        Path(f"{stem}-{view}.png").write_bytes(base64.b64decode(picture["data"]))
    Path(f"{stem}.pdf").write_bytes(base64.b64decode(browser.call("Page.printToPDF")["data"]))


def check(browser: Browser, page: Path, pictures: Path | None) -> list[str]:
    address = page.resolve().as_uri()
    browser.load(address)
    if pictures:
        save_pictures(browser, pictures / page.stem)
    faults = []
    for view in "desktop", "phone":
        browser.show(view)
        faults += [f"{view}: {fault}" for fault in browser.evaluate(INSPECTION)]
    return faults + event_faults(browser.events, address)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--pictures", type=Path, help="a folder for screenshots and prints")
    arguments = parser.parse_args()
    signal.alarm(DEADLINE_SECONDS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        faults = [f"{page}: {fault}" for page in arguments.pages
                  for fault in check(browser, page, arguments.pictures)]
        browser.close()
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
