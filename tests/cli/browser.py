"""Drives headless Chromium through its DevTools pipe."""
import base64
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

FLAGS = ["--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE_SECONDS = 60
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


class Browser:
    """One tab. `notices` has what the browser has said, unasked, since the page was opened."""

    def __init__(self) -> None:
        self.home = tempfile.TemporaryDirectory(prefix="crosstrace-browser-", ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self.home.name}", *["--no-sandbox"] * (os.geteuid() == 0)]
        # Chromium reads descriptor 3 and writes descriptor 4.
        self.process = subprocess.Popen(["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *flags],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self.unread = b""
        self.notices: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1280, 900)

    def close(self) -> None:
        self.process.communicate()  # it ends when its pipe does
        self.home.cleanup()

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            piece = self.process.stdout.read(1 << 20)
            if not piece:
                raise RuntimeError("Chromium has ended")
            self.unread += piece
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method: str, **parameters: object) -> Any:
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": parameters, **self.session}).encode() + b"\0")
        while "id" not in (message := self.receive()):
            self.notices.append(message)
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def heard(self, method: str) -> list[Any]:
        return [notice["params"] for notice in self.notices if notice["method"] == method]

    def evaluate(self, script: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script}: {answer['result']}")
        return answer["result"].get("value")

    def wait_until(self, condition: str) -> None:
        """And then until the page is drawn."""
        give_up = time.monotonic() + PATIENCE_SECONDS
        while not self.evaluate(condition):
            if time.monotonic() > give_up:
                raise TimeoutError(condition)
            self.evaluate(NEXT_FRAME)
        self.evaluate(NEXT_FRAME)

    def open(self, path: Path) -> None:
        self.notices.clear()
        self.call("Page.navigate", url=path.resolve(strict=True).as_uri())
        while not self.heard("Page.loadEventFired"):
            self.notices.append(self.receive())
        if not self.heard("Log.entryAdded") + self.heard("Runtime.exceptionThrown"):
            self.wait_until("document.body.ariaBusy === 'false'")

    def resize(self, width: int, height: int, scale: float = 1) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale, mobile=False)

    def use_scheme(self, scheme: str) -> None:
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.wait_until(f"matchMedia('(prefers-color-scheme: {scheme})').matches")

    def on(self, selector: str, member: str) -> Any:
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).{member}")

    def text(self, selector: str) -> str:
        return self.on(selector, "textContent")

    def rows(self, table: str) -> list[list[str]]:
        return self.evaluate(f"[...document.querySelectorAll('{table} tbody tr')].map(row => [...row.cells].map(cell => cell.textContent))")

    def press(self, selector: str, *keys: str) -> None:
        self.on(selector, "focus()")
        for key in keys:
            typed = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=typed)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def drag(self, selector: str, start: float, end: float, y: float) -> None:
        """In pixels from the element's top left corner. If `start` is `end`, it is a click."""
        box = self.on(selector, "getBoundingClientRect().toJSON()")
        for kind, x in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self.call("Input.dispatchMouseEvent", type=kind, x=box["x"] + x, y=box["y"] + y, button="left", clickCount=1)

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
