"""A running `sonde view`."""
import http.client
import json
import select
import signal
import subprocess
from urllib.parse import urlencode, urlsplit

from support.cli import PROGRAM


class View:
    """`with View(sonde, "trace.json") as view:` gives `view.address`. Leaving checks that it ends cleanly."""

    def __init__(self, sonde, *arguments, opens=False, **options):
        self.process = subprocess.Popen(
            [PROGRAM, "view", *([] if opens else ["--no-open"]), *map(str, arguments)], cwd=sonde.folder, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options)
        self.stderr = None
        ready, _, _ = select.select([self.process.stdout], [], [], 120)
        self.address = self.process.stdout.readline().strip() if ready else ""
        if not self.address:
            self.process.kill()
            raise AssertionError(self.process.communicate()[1])
        self.port, self.root = urlsplit(self.address).port, urlsplit(self.address).path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self, number=signal.SIGINT):
        if self.stderr is not None:
            return
        self.process.send_signal(number)
        try:
            self.stderr = self.process.communicate(timeout=60)[1]
        finally:
            self.process.kill()
        assert self.process.returncode == 0, self.stderr

    def request(self, path, method="GET", **options):
        """The path is whole. The response has its `body`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, **options)
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def get(self, path, status=200, **parameters):
        """The path follows the token. `start` stands for `from`."""
        query = urlencode({"from" if key == "start" else key: value for key, value in parameters.items()})
        response = self.request(f"{self.root}{path}?{query}")
        assert response.status == status, response.body
        return response.body

    def ask(self, path, **parameters):
        return json.loads(self.get(path, **parameters))
