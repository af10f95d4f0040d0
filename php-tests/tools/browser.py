"""Drives headless Chromium through its debugging pipe."""

import base64
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
    --disable-component-update --disable-dev-shm-usage --remote-debugging-pipe""".split()
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "ArrowUp": 38, "ArrowDown": 40}


class Browser:
    def __init__(self):
        self.profile = tempfile.mkdtemp(prefix="tusk-chromium-")
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(180)
        flags = [*FLAGS, f"--user-data-dir={self.profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # It reads descriptor 3 and writes descriptor 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&0 </dev/null >/dev/null 2>&1', "sh", CHROMIUM, *flags]
        with theirs:
            self.process = subprocess.Popen(command, stdin=theirs, start_new_session=True)
        self.unread, self.events, self.count, self.session = b"", [], 0, {}
        target = self.send("Target.createTarget", url="about:blank")
        self.session = self.send("Target.attachToTarget", **target, flatten=True)
        self.send("Page.enable")
        self.send("Runtime.enable")
        self.resize()

    def resize(self, width=1400, height=800):
        self.send("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.socket.close()
        shutil.rmtree(self.profile, ignore_errors=True)

    def receive(self):
        while b"\0" not in self.unread:
            more = self.socket.recv(1 << 20)
            assert more, "Chromium has stopped"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def send(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params} | self.session
        self.socket.sendall(json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.count:
            pass
        return answer["result"]

    def saw(self, method):
        return [event for event in self.events if event.get("method") == method]

    def open(self, path, anchor=""):
        self.events.clear()
        # An address that differs only by its anchor would not be loaded again.
        self.send("Page.navigate", url=f"{path.as_uri()}?{self.count}{anchor}")
        while (
            not self.saw("Page.loadEventFired")
            or self.evaluate("location.protocol + document.readyState") != "file:complete"
        ):
            self.receive()

    def evaluate(self, script):
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def visible(self, selector):
        return f"[...document.querySelectorAll({json.dumps(selector)})].filter(it => it.checkVisibility())"

    def texts(self, selector):
        """Of the elements that can be seen."""
        return self.evaluate(self.visible(selector) + ".map(it => it.textContent)")

    def click(self, selector, text=""):
        """Returns once the page has followed a link."""
        self.evaluate(f"""new Promise(done => {{
            const target = {self.visible(selector)}.find(it => it.textContent.includes({json.dumps(text)}));
            addEventListener('hashchange', done);
            target.dispatchEvent(new MouseEvent('click', {{bubbles: true}}));
            if (!target.href) done();
        }}).then(() => {{}})""")

    def press(self, *keys):
        """Returns once the page has followed a link."""
        for key in keys:
            self.evaluate(f"""window.followed = new Promise(done => {{
                addEventListener('hashchange', () => done());
                if ('{key}' !== 'Enter' || !document.activeElement.href) done();
            }}), 0""")
            text = {"text": "\r"} if key == "Enter" else {}
            self.send("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=KEY_CODES[key], **text)
            self.send("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=KEY_CODES[key])
            self.evaluate("followed")

    def type(self, selector, text):
        """Replaces the text of a field."""
        self.evaluate(f"{self.visible(selector)}[0].focus(), document.activeElement.select()")
        self.send("Input.insertText", text=text)

    def back(self):
        self.evaluate("new Promise(done => { addEventListener('hashchange', () => done()); history.back(); })")

    def boxes(self, selector):
        return self.evaluate(self.visible(selector) + ".map(it => it.getBoundingClientRect().toJSON())")

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("Page.captureScreenshot")["data"]))
