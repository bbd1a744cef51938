"""Headless Chromium, driven through its debugging pipe."""

import json
import os
import select
import subprocess

KEY_CODES = {"Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39, "ArrowDown": 40}
PATIENCE_SECONDS = 60


class Browser:
    """One tab. Any script error, and any request beside the page's own, fails the test."""

    def __init__(self, program, profile):
        their_input, self.commands = os.pipe()
        self.replies, their_output = os.pipe()
        # Chromium wants the pipes as descriptors 3 and 4. Its sandbox does not run as root.
        launch = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program]
        flags = ["--headless", "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu"]
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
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
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        assert self.evaluate("location.href") == path.as_uri()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        assert self.seen("Runtime.exceptionThrown") == []
        assert [
            log for log in self.seen("Log.entryAdded") if log["entry"]["level"] == "error"
        ] == []
        assert len(self.seen("Network.requestWillBeSent")) == 1
        return reply["result"].get("value")

    def each(self, selector, expression):
        """The expression's value for each `node` that the selector finds."""
        nodes = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"Array.from({nodes}, (node) => {expression})")

    def text(self, selector):
        return " ".join(self.each(selector, "node.textContent"))

    def click(self, selector, across=0.5, down=0.5):
        """At these shares of the element's width and height."""
        measure = "(node.scrollIntoView({block: 'center'}), node.getBoundingClientRect().toJSON())"
        (box,) = self.each(selector, measure)
        place = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"]}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def press(self, selector, *keys):
        assert self.each(selector, "(node.focus(), node === document.activeElement)") == [True]
        for key in keys:
            code = KEY_CODES[key]
            for kind in ("rawKeyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code)
