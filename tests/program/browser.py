"""Headless Chromium, driven through its debugging pipe."""

import base64
import json
import os
import select
import subprocess
import time

KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "Home": 36, "Backspace": 8}
KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
SHIFT = 8
PATIENCE_SECONDS = 60


class Browser:
    """One tab. Any script error, and any request to another address, fails the test."""

    def __init__(self, program, profile):
        their_input, self.commands = os.pipe()
        self.replies, their_output = os.pipe()
        # Chromium wants the pipes as descriptors 3 and 4. Its sandbox does not run as root.
        launch = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program]
        flags = ["--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu"]
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        offline = ["--disable-background-networking", "--no-proxy-server", rules]
        self.process = subprocess.Popen(
            [*launch, *flags, *offline, f"--user-data-dir={profile}", "--window-size=1280,1000"],
            stdin=their_input,
            stdout=their_output,
            stderr=subprocess.DEVNULL,
        )
        os.close(their_input)
        os.close(their_output)
        self.unread = b""
        self.events = []
        self.session = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        """Chromium ends with its pipe."""
        os.close(self.commands)
        self.process.wait(PATIENCE_SECONDS)
        os.close(self.replies)

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.replies], [], [], PATIENCE_SECONDS)[0], "Chromium hangs"
            more = os.read(self.replies, 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        command = {"id": 1, "method": method, "params": parameters, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while "id" not in (reply := self.receive()):
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path):
        self.visit(path.as_uri())

    def visit(self, address):
        self.address = address
        self.navigate(address)
        assert self.evaluate("location.href") == address

    def navigate(self, address):
        self.events.clear()
        self.call("Page.navigate", url=address)
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def resize(self, width, height):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def evaluate(self, expression):
        options = {"returnByValue": True, "awaitPromise": True}
        reply = self.call("Runtime.evaluate", expression=expression, **options)
        assert "exceptionDetails" not in reply, reply
        assert self.seen("Runtime.exceptionThrown") == []
        assert [
            log for log in self.seen("Log.entryAdded") if log["entry"]["level"] == "error"
        ] == []
        asked = [sent["request"]["url"] for sent in self.seen("Network.requestWillBeSent")]
        assert [url for url in asked if not url.startswith((self.address, "data:"))] == []
        return reply["result"].get("value")

    def wait_until(self, expression):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.evaluate(f"Boolean({expression})"):
            assert time.monotonic() < deadline, f"never: {expression}"
            time.sleep(0.01)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def each(self, selector, expression):
        """The expression's value for each `node` that the selector finds."""
        nodes = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"Array.from({nodes}, (node) => {expression})")

    def text(self, selector):
        return " ".join(self.each(selector, "node.textContent"))

    def place(self, selector, across, down):
        """At these shares of the element's width and height."""
        measure = "(node.scrollIntoView({block: 'nearest'}), node.getBoundingClientRect().toJSON())"
        (box,) = self.each(selector, measure)
        return {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}

    def mouse(self, kind, place, **more):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", **place, **more)

    def click(self, selector, across=0.5, down=0.5):
        place = self.place(selector, across, down)
        for kind in ("Pressed", "Released"):
            self.mouse(kind, place, button="left", clickCount=1)

    def hover(self, selector, across, down):
        self.mouse("Moved", self.place(selector, across, down))

    def drag(self, selector, start, end, with_shift=False):
        first, last = self.place(selector, *start), self.place(selector, *end)
        middle = {key: (first[key] + last[key]) / 2 for key in first}
        held = {"button": "left", "modifiers": SHIFT if with_shift else 0}
        self.mouse("Pressed", first, clickCount=1, **held)
        for place in (middle, last):
            self.mouse("Moved", place, buttons=1, **held)
        self.mouse("Released", last, clickCount=1, **held)

    def wheel(self, selector, across, down, notches):
        """Forwards for a positive number. It returns when the page has had the events."""
        for _ in range(abs(notches)):
            turn = {"deltaX": 0, "deltaY": -100 if notches > 0 else 100}
            self.mouse("Wheel", self.place(selector, across, down), **turn)
            self.evaluate("new Promise(requestAnimationFrame)")

    def press(self, selector, *keys):
        assert self.each(selector, "(node.focus(), node === document.activeElement)") == [True]
        for key in keys:
            stroke = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            # Only a key with a text submits a field.
            text = {"text": "\r"} if key == "Enter" else {}
            self.call("Input.dispatchKeyEvent", type="keyDown", **stroke, **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", **stroke)

    def type(self, selector, text):
        """In place of what the field holds."""
        self.each(selector, "(node.focus(), node.select())")
        self.press(selector, "Backspace")
        self.call("Input.insertText", text=text)
        self.press(selector, "Enter")

    def choose(self, selector, value):
        """A menu's popup takes no input without a screen."""
        change = "node.dispatchEvent(new Event('change'))"
        chosen = self.each(selector, f"(node.value = {json.dumps(value)}, {change}, node.value)")
        assert chosen == [value]
