"""`restore view` as a process, and its questions as the page asks them."""

import http.client
import json
import signal
import struct
import subprocess
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np


class RefusalError(Exception):
    pass


def messages_in(response):
    while head := response.read(8):
        json_bytes, payload_bytes = struct.unpack("<II", head)
        ((kind, contents),) = json.loads(response.read(json_bytes)).items()
        yield SimpleNamespace(kind=kind, contents=contents, payload=response.read(payload_bytes))


def floats(message, place):
    first, count = place
    return np.frombuffer(message.payload, np.float32, count, 4 * first)


def curve(message, described):
    """A complex one comes as its magnitude and its two parts."""
    parts = floats(message, described["values"]).reshape(described["layout"]["parts"], -1)
    return parts[0] if len(parts) == 1 else parts[1] + 1j * parts[2]


def image_in(message):
    return floats(message, message.contents["values"]).reshape(message.contents["counts"])


class Viewer:
    def __init__(self, command, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, **pipes, **options)
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:"), self.process.stderr.read()
        self.port, self.root = urlsplit(self.address).port, urlsplit(self.address).path
        self.subject = self.ask("subject").contents
        self.recipe = self.subject.get("form", {}).get("recipe")

    def close(self):
        """Ctrl-C ends it cleanly."""
        self.process.send_signal(signal.SIGINT)
        _, complaints = self.process.communicate(timeout=60)
        assert self.process.returncode == 0, complaints

    def request(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, path, body, headers)
        return connection.getresponse()

    def begin(self, question, **request):
        body = json.dumps({"recipe": getattr(self, "recipe", None), **request})
        response = self.request("POST", self.root + question, body)
        assert response.status == 200
        return response

    def ask(self, question, **request):
        """Returns the result, and leaves the earlier messages in `earlier`."""
        *self.earlier, last = messages_in(self.begin(question, **request))
        if last.kind == "error":
            raise RefusalError(last.contents["message"])
        return last

    def options_of(self, stage):
        return next(own[stage] for own in self.recipe["stages"] if own and stage in own)

    def facts(self):
        return self.ask("pixels").contents["facts"]

    def pixels(self):
        return [axis["length"] for axis in self.facts()["axes"]]

    def picks(self, *positions, **trace):
        among = self.pixels()
        picks = [{"position": list(own), "among": among} if own else {} for own in positions]
        return self.ask("pixels", picks=picks, trace=trace)

    def spectrum(self, *position):
        answer = self.picks(position)
        return curve(answer, answer.contents["picks"][0]["spectrum"])

    def image_request(self, layer, **more):
        extent = self.pixels()
        whole = {"start": [0] * len(extent), "extent": extent, "steps": [1] * len(extent)}
        return {"layer": layer, **whole, **more}

    def image(self, layer, **more):
        return image_in(self.ask("image", image=self.image_request(layer, **more)))

    def mean(self, start, extent):
        answer = self.ask("region", region={"start": start, "extent": extent})
        return curve(answer, answer.contents["spectrum"])
