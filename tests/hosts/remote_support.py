"""A server on loopback that speaks enough of HTTP and S3, and misbehaves when a test asks."""

import hashlib
import hmac
import os
import re
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit
from xml.sax.saxutils import escape

KEY_ID, SECRET, TOKEN = "made-up-id", "made/up+secret", "made-up-token"


def forget_settings(monkeypatch, home):
    """No key, proxy or endpoint of the machine's reaches a test."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "SLUICE_HTTP_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))


@dataclass
class Seen:
    path: str
    headers: dict
    sent: int = 0

    @property
    def range(self):
        found = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("range", ""))
        return found and (int(found[1]), int(found[2]) + 1)


def signature(seen, region):
    """Signature Version 4, from what the server received."""
    url = urlsplit(seen.path)
    names = re.search(r"SignedHeaders=([^,]+)", seen.headers["authorization"])[1]
    pairs = sorted(parse_qsl(url.query, keep_blank_values=True))
    request = [
        "GET",
        quote(unquote(url.path)),
        "&".join(f"{name}={quote(value, safe='')}" for name, value in pairs),
        "".join(f"{name}:{seen.headers[name]}\n" for name in names.split(";")),
        names,
        seen.headers["x-amz-content-sha256"],
    ]
    moment = seen.headers["x-amz-date"]
    scope = [moment[:8], region, "s3", "aws4_request"]
    digest = hashlib.sha256("\n".join(request).encode()).hexdigest()
    key = f"AWS4{SECRET}".encode()
    for part in [*scope, "\n".join(["AWS4-HMAC-SHA256", moment, "/".join(scope), digest])]:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        server = self.server
        self.seen = Seen(self.path, {name.lower(): text for name, text in self.headers.items()})
        server.seen.append(self.seen)
        time.sleep(server.delay)
        self.fault = server.fault(self.seen)
        if self.fault == "silent":
            server.closing.wait()
        if self.fault in ("silent", "hang up"):
            self.close_connection = True
        elif isinstance(self.fault, tuple):
            self.reply(self.fault[0], b"", self.fault[1])
        elif server.region and not self.is_signed():
            body = f"<Error><Code>AccessDenied</Code>{self.seen.headers}</Error>"
            self.reply(403, body.encode(), {"x-amz-bucket-region": server.region})
        elif "list-type=2" in self.path:
            self.list_bucket()
        else:
            self.send_file()

    def is_signed(self):
        given = self.seen.headers.get("authorization", "")
        return f"Credential={KEY_ID}/" in given and given.endswith(
            signature(self.seen, self.server.region)
        )

    def list_bucket(self):
        url = urlsplit(self.path)
        asked = dict(parse_qsl(url.query))
        start = url.path + asked.get("prefix", "")
        paths = sorted(
            path
            for path in self.server.files
            if path.startswith(start) and not ("delimiter" in asked and "/" in path[len(start) :])
        )
        first = int(asked.get("continuation-token", "+/=0")[3:])
        entries = "".join(
            f"<Contents><Key>{escape(path[len(url.path) :])}</Key>"
            f"<ETag>&quot;{self.server.etags[path]}&#34;</ETag>"
            f"<Size>{len(self.server.files[path])}</Size></Contents>"
            for path in paths[first : first + 3]
        )
        more = str(first + 3 < len(paths)).lower()
        self.reply(
            200,
            f"<ListBucketResult><IsTruncated>{more}</IsTruncated>{entries}<NextContinuationToken>"
            f"+/={first + 3}</NextContinuationToken></ListBucketResult>".encode(),
        )

    def send_file(self):
        server = self.server
        path = unquote(urlsplit(self.path).path)
        if path not in server.files:
            return self.reply(404, b"<Error><Code>NoSuchKey</Code></Error>")
        body = server.files[path]
        headers = {server.validator: f'"{server.etags[path]}"'}
        if not self.seen.range or self.fault == "no ranges":
            return self.reply(200, body, headers)
        begin, end = self.seen.range[0], min(self.seen.range[1], len(body))
        if begin >= len(body):
            return self.reply(416, b"", {"Content-Range": f"bytes */{len(body)}"})
        begin += self.fault == "late start"
        end -= self.fault == "early end"
        headers["Content-Range"] = f"bytes {begin}-{end - 1}/{len(body)}"
        return self.reply(206, body[begin:end], headers)

    def reply(self, status, body, headers=None):
        self.send_response(status)
        length = {"Content-Length": len(body)} if self.server.states_length else {}
        for name, value in {**(headers or {}), **length}.items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = self.fault == "cut" or not length
        self.seen.sent = len(body) // 2 if self.fault == "cut" else len(body)
        self.wfile.write(body[: self.seen.sent])


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.files, self.etags, self.seen = {}, {}, []
        self.fault = lambda _: None
        self.delay = 0
        self.region = None  # With one, every request must be signed for it.
        self.validator = "ETag"
        self.states_length = True
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, *_):
        """A client hangs up on a body that it does not want."""

    def put(self, path, body):
        self.files[path] = body
        self.etags[path] = hashlib.sha1(body).hexdigest()
        return self.url + path

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
