"""S3 as a real server speaks it: SeaweedFS, on loopback."""

import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import duckdb
import pyarrow.fs
import pytest

import sluice
from hosts.remote_support import KEY_ID, SECRET, forget_settings

WEED = Path(__file__).parents[2] / ".env-seaweedfs/bin/weed"


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


def start(folder):
    """The server's process and its S3 address."""
    keys = [{"accessKey": KEY_ID, "secretKey": SECRET}]
    user = {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "List", "Write"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.{port}" for part in parts for port in ("port", "port.grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    options = """-dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.ip.bind=127.0.0.1
        -s3.config=users.json -s3.port.iceberg=0 -s3.localSocket=s3.sock -filer.localSocket=f.sock
        -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=32
        -volume.minFreeSpace=0"""
    command = [WEED, "server", *options.split(), *(f"-{n}={port}" for n, port in ports.items())]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    return process, f"http://127.0.0.1:{ports['s3.port']}"


@pytest.fixture(scope="module")
def upload(pytestconfig, tmp_path_factory):
    """Puts bytes under a key of the bucket `data`, which the environment then leads to."""
    if not pytestconfig.getoption("full") or not WEED.exists():
        pytest.skip("it needs SeaweedFS; `make test-full` installs that and runs it")
    folder = tmp_path_factory.mktemp("seaweedfs")
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        forget_settings(patch, folder)
        process, address = start(folder)
        stack.enter_context(process)
        stack.callback(process.kill)
        patch.setenv("AWS_ENDPOINT_URL", address)
        patch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
        patch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")  # For PyArrow's client.
        files = pyarrow.fs.S3FileSystem(
            access_key=KEY_ID,
            secret_key=SECRET,
            region="us-east-1",
            endpoint_override=address,
            allow_bucket_creation=True,
            allow_delayed_open=True,
        )

        def put(key, body):
            with files.open_output_stream(f"data/{key}", compression=None) as out:
                out.write(body)

        for _ in range(300):
            assert process.poll() is None, (folder / "log").read_text()
            try:
                files.create_dir("data")
                put("ready", b"yes")
                break
            except OSError:
                time.sleep(0.5)
        yield put


def test_parquet_by_ranges_under_an_awkward_key(db, upload, tmp_path, monkeypatch):
    path = tmp_path / "t.parquet"
    duckdb.sql(f"copy (select i, hash(i) h, 'n' || i % 7 s from range(1000000) r(i)) to '{path}'")
    upload("a b/é+&=.parquet", path.read_bytes())
    query = "select s, max(h) from '{}' where i between 300000 and 400000 group by s order by s"
    remote = query.format("s3://data/a b/é+&=.parquet")
    assert db.sql(remote).fetchall() == duckdb.sql(query.format(path)).fetchall()
    with pytest.raises(sluice.FileError, match="404"):
        db.sql("from 's3://data/absent.parquet'")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-wrong")
    with pytest.raises(sluice.FileError, match=r"403 \(SignatureDoesNotMatch\)"):
        db.sql(remote)


def test_a_listing_of_several_pages(db, upload):
    count = 2100  # A page has 1,000.
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: upload(f"many/k={n % 2}/{n}.csv", b"n\n%d\n" % n), range(count)))
    for pattern, numbers in [
        ("", range(count)),
        ("*/*.csv", range(count)),
        ("k=1/*.csv", range(1, count, 2)),
    ]:
        found = db.sql(f"select count(*), sum(n), sum(k) from 's3://data/many/{pattern}'")
        assert found.fetchall() == [(len(numbers), sum(numbers), count // 2)]


def test_a_replaced_object_is_read_afresh(db, upload):
    for number in (1, 2):
        upload("same.csv", b"n\n%d\n" % number)
        assert db.sql("from 's3://data/same.csv'").fetchall() == [(number,)]
