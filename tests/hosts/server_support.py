"""`sluice serve` on a free port of loopback, and a client for it."""

import http.client
import json
import os
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import pyarrow as pa


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    port: int
    token: str

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60))

    def headers(self):
        return {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}

    def send(self, body=None, method="POST", path="/", **headers):
        """A header that is given as None is left out."""
        headers = {name: text for name, text in (self.headers() | headers).items() if text}
        with self.connect() as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            response.body = response.read()
            return response

    def ask(self, sql, kind="arrow", **headers):
        return self.send(body_of(sql, kind), **headers)

    def rows(self, sql):
        return rows_in(self.ask(sql))

    def execute(self, sql):
        response = self.ask(sql, "exec")
        assert (response.status, response.body) == (200, b"")


def body_of(sql, kind="arrow", **more):
    return json.dumps({"type": kind, "sql": sql, **more}).encode()


def rows_in(response):
    assert response.status == 200, response.body
    table = pa.ipc.open_stream(response.body).read_all()
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


@contextmanager
def serving(program, *arguments, token="", environment=os.environ, backend="cpu"):
    command = [program, "serve", "--port", "0", "--backend", backend, *arguments]
    environment = environment | {"SLUICE_TOKEN": token}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = process.stdout.readline().strip()
            url = urlsplit(address)
            yield Server(process, address, url.port, token or url.fragment.removeprefix("token="))
        finally:
            process.terminate()
