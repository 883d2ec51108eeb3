"""The npm package in Chromium, behind the interface of the Python package."""

import base64
import itertools
import json
import os
import select
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

import sluice

WEB = Path(__file__).parents[2] / "web"
SECONDS_TO_ANSWER = 300
ERRORS = {
    "syntax": sluice.ParseError,
    "binding": sluice.BindError,
    "unsupported": sluice.UnsupportedError,
    "data": sluice.DataError,
    "file": sluice.FileError,
    "backend": sluice.BackendError,
    "memory": MemoryError,
}


@dataclass(frozen=True)
class Tier:
    name: str
    backend: str
    isolated: bool


THREADS = Tier("chromium-threads", "cpu", isolated=True)
SINGLE = Tier("chromium-single", "cpu", isolated=False)
WEBGPU = Tier("chromium-webgpu", "webgpu", isolated=True)


def find_node():
    return shutil.which("node", path=Path(sys.executable).parent) or shutil.which("node")


def what_is_missing():
    browsers = ("chromium", "chromium-browser", "google-chrome")
    needs = {
        "web/dist is absent; build the npm package": (WEB / "dist/index.js").exists(),
        "Node or web/node_modules is absent": find_node() and (WEB / "node_modules").exists(),
        "Chromium is absent; install it, or set SLUICE_CHROMIUM": (
            os.environ.get("SLUICE_CHROMIUM") or any(map(shutil.which, browsers))
        ),
    }
    return next((reason for reason, present in needs.items() if not present), None)


class Bridge:
    """One Chromium, with a page that may use threads and one that may not."""

    def __init__(self, folder):
        self.folder = folder
        self._numbers = itertools.count()
        # The native tests' settings for software devices are not meant for Chromium's.
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("VK_", "LD_"))}
        self._process = subprocess.Popen(
            [find_node(), WEB / "tests/support/bridge.ts"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env=environment,
        )

    def connect(self, tier, threads=3):
        return Connection(self, next(self._numbers), tier, threads)

    def ask(self, **request):
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not select.select([self._process.stdout], [], [], SECONDS_TO_ANSWER)[0]:
            self._process.terminate()
            raise TimeoutError(f"Chromium did not answer {request}")
        answer = json.loads(self._process.stdout.readline())
        if error := answer.get("error"):
            raise ERRORS.get(error["kind"], RuntimeError)(error["message"])
        return answer

    def close(self):
        self._process.communicate(timeout=SECONDS_TO_ANSWER)


class Result:
    def __init__(self, answer):
        self.backend = answer["route"]["backend"]
        self.strategy = answer["route"]["strategy"]
        self._ipc = answer["ipc"]

    def to_arrow(self):
        table = pa.ipc.open_stream(base64.b64decode(self._ipc)).read_all()
        for column in table.columns:
            column.validate()
        return table


class Connection:
    def __init__(self, bridge, number, tier, threads):
        self._bridge = bridge
        self._address = {"connection": number, "isolated": tier.isolated}
        info = self._ask("create", options={"backend": tier.backend, "threads": threads})
        assert info["threads"] == (threads if tier.isolated else 1)

    def _ask(self, call, **arguments):
        return self._bridge.ask(call=call, **self._address, **arguments)

    def register(self, name, data, **options):
        """Loads a file by its URL. A table goes as an Arrow stream."""
        if isinstance(data, pa.Table):
            path = self._bridge.folder / "table.arrows"
            with pa.ipc.new_stream(path, data.schema) as writer:
                writer.write(data)
            data = path
        return self._ask("load", name=name, path=str(data), options=options)

    def url_of(self, path):
        """Serves a file, for SQL to read."""
        return self._ask("serve", path=str(path))["url"]

    def sql(self, text, params=None):
        assert params is None, "JavaScript types its parameters in its own way"
        return Result(self._ask("query", sql=text))

    def close(self):
        self._ask("close")
