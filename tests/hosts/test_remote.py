"""Files over HTTP and S3, from servers on loopback."""

import base64
import gzip
import io
import shutil
import ssl
import subprocess
import threading

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
from hosts.remote_support import KEY_ID, SECRET, TOKEN, Server, forget_settings

ROWS, GROUP = 400_000, 20_000
RANDOM = np.random.default_rng(1).integers(0, 1 << 40, (4, ROWS))
TABLE = pa.table({"id": np.arange(ROWS), **dict(zip("abcd", RANDOM, strict=True))})


def parquet(table, **options):
    out = io.BytesIO()
    pq.write_table(table, out, **options)
    return out.getvalue()


WIDE = parquet(TABLE, row_group_size=GROUP, use_dictionary=False)
TOTAL = [(int(RANDOM[0].sum()),)]


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)


@pytest.fixture
def server(monkeypatch, environment):
    with Server() as own:
        monkeypatch.setenv("AWS_ENDPOINT_URL", own.url)
        yield own


@pytest.fixture
def s3(server, monkeypatch):
    server.region = "us-east-1"
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AWS_SESSION_TOKEN", TOKEN)
    return server


def total(db, url):
    return db.sql(f"select sum(a) from '{url}'").fetchall()


def failure(db, sql):
    with pytest.raises(sluice.Error) as caught:
        db.sql(sql).fetchall()
    return str(caught.value)


def is_of_rows(seen):
    return seen.range and 0 < seen.range[0] < len(WIDE) - 200_000


def test_each_query_fetches_only_its_columns_and_row_groups(db, server):
    url = server.put("/t.parquet", WIDE)
    footer = pq.read_metadata(io.BytesIO(WIDE))
    for first in (3, 9, 3):
        server.seen.clear()
        rows = slice(first * GROUP, (first + 4) * GROUP)
        found = db.sql(f"select sum(c) from '{url}' where id >= {rows.start} and id < {rows.stop}")
        assert found.fetchall() == [(int(RANDOM[2][rows].sum()),)]
        needed = sum(
            footer.row_group(group).column(column).total_compressed_size
            for group in range(first, first + 4)
            for column in (0, 3)
        )
        assert needed <= sum(seen.sent for seen in server.seen) <= 1.1 * needed


def test_a_count_reads_the_footer_alone(db, server):
    url = server.put("/t.parquet", WIDE)
    assert db.sql(f"select count(*) from '{url}'").fetchall() == [(ROWS,)]
    assert [seen.sent for seen in server.seen] == [1, 1 << 16]


def test_neighbouring_chunks_share_a_request(db, server):
    url = server.put("/t.parquet", WIDE)
    db.sql(f"select sum(id + a + b + c + d) from '{url}' where id < {3 * GROUP}").fetchall()
    assert len(server.seen) == 3


def test_the_ranges_of_all_files_travel_at_once(server):
    urls = [server.put(f"/{name}.parquet", WIDE) for name in "xy"]
    everyone = threading.Barrier(2 * 10, timeout=60)
    server.fault = lambda seen: is_of_rows(seen) and everyone.wait() and None
    found = sluice.connect("cpu", threads=1).sql(
        f"select count(c) from read_parquet({urls}) where id between {GROUP} and {6 * GROUP - 1}"
    )
    assert found.fetchall() == [(2 * 5 * GROUP,)]
    assert not everyone.broken


def test_nested_columns_and_a_long_footer(db, server):
    rows = [{"s": {"x": n, "y": [str(n)] * (n % 3)}, "n": n} for n in range(4000)]
    body = parquet(pa.Table.from_pylist(rows), row_group_size=10)
    assert pq.read_metadata(io.BytesIO(body)).serialized_size > 1 << 16
    found = db.sql(f"from '{server.put('/t.parquet', body)}'").fetchall()
    assert found == [(row["s"], row["n"]) for row in rows]
    assert len(server.seen) == 4


def test_text_formats(db, server):
    csv = b"a\n" + b"7\n" * 3_000_000
    assert total(db, server.put("/a b.csv", csv) + "?v=1") == [(21_000_000,)]
    assert total(db, server.put("/t.csv.gz", gzip.compress(b"a\n1\n2\n"))) == [(3,)]
    assert total(db, server.put("/t.jsonl", b'{"a": 4}\n{"a": 5}\n')) == [(9,)]
    assert "Arrow IPC from a URL" in failure(db, f"from '{server.put('/t.arrow', b'x')}'")
    assert "cut short" in failure(db, f"from '{server.put('/empty.parquet', b'')}'")


@pytest.mark.parametrize("fault", ["cut", "hang up", (503, {}), (429, {}), "no ranges"])
def test_a_passing_fault_gives_the_right_answer(db, server, fault):
    failed = set()

    def once(seen):
        is_first = seen.range not in failed
        failed.add(seen.range)
        return fault if is_first and (fault != "no ranges" or is_of_rows(seen)) else None

    server.fault = once
    assert total(db, server.put("/t.parquet", WIDE)) == TOTAL


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cut", "failed 2 times"),
        ("hang up", "failed 2 times"),
        ("silent", "failed 2 times: Timeout"),
        ((500, {}), "status 500"),
        ((403, {}), "status 403"),
        ("late start", "other bytes"),
        ("early end", "fewer bytes"),
    ],
)
def test_a_lasting_fault_is_an_error(db, server, monkeypatch, fault, message):
    monkeypatch.setenv("SLUICE_HTTP_RETRIES", "1")
    if fault == "silent":
        monkeypatch.setenv("SLUICE_HTTP_TIMEOUT", "1")
    url = server.put("/t.parquet", WIDE)
    server.fault = lambda seen: fault if is_of_rows(seen) else None
    said = failure(db, f"select sum(a) from '{url}'")
    assert message in said
    assert said.count(url) == 1
    server.fault = lambda _: None
    monkeypatch.delenv("SLUICE_HTTP_TIMEOUT", raising=False)
    assert total(db, url) == TOTAL


@pytest.mark.parametrize("lacks", ["ranges", "versions"])
def test_a_plain_server_gives_the_whole_file_each_time(db, server, lacks):
    if lacks == "ranges":
        server.fault = lambda _: "no ranges"
    else:
        server.validator = "X-Other"
    assert total(db, server.put("/t.parquet", WIDE)) == TOTAL
    assert [seen.range for seen in server.seen] == [(0, 1), None]
    assert total(db, server.put("/t.csv", b"a\n1\n")) == [(1,)]
    assert total(db, server.put("/t.csv", b"a\n2\n")) == [(2,)]


def test_a_body_of_no_stated_length_is_refused(db, server):
    server.fault, server.states_length = lambda _: "no ranges", False
    url = server.put("/t.csv", b"a\n1\n")
    assert "does not say where it ends" in failure(db, f"from '{url}'")


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_a_change_in_mid_query_is_an_error(db, server, validator):
    server.validator = validator
    url = server.put("/t.parquet", WIDE)
    other = parquet(
        TABLE.set_column(1, "a", TABLE["b"]), row_group_size=GROUP, use_dictionary=False
    )
    server.fault = lambda seen: is_of_rows(seen) and server.put("/t.parquet", other) and None
    assert "has changed since it was opened" in failure(db, f"select sum(a) from '{url}'")
    server.fault = lambda _: None
    assert total(db, url) == [(int(RANDOM[1].sum()),)]


def test_a_wait_can_be_interrupted(db, server):
    server.fault = lambda _: db.interrupt() or "silent"
    with pytest.raises(sluice.CancelledError):
        total(db, server.put("/t.parquet", WIDE))


@pytest.mark.parametrize("password", ["hush", "hu/sh"])
def test_no_message_has_a_urls_secrets(db, server, password):
    url = server.url.replace("//", f"//me:{password}@") + "/t.parquet?sig=a/hush"
    for sql in (f"from '{url}'", f"from t '{url}'", f"copy (select 1) to '{url}'"):
        said = failure(db, sql)
        assert "sh" not in said.replace("hash", "")
    for url in ("s3://id:hu/sh@b/t.csv", "s3://b/t.csv?s3_secret_access_key=hush"):
        said = failure(db, f"from '{url}'")
        assert "AWS variables" in said
        assert "sh" not in said


def test_no_plan_or_column_has_a_urls_secrets(db, server):
    plain = server.put("/t.parquet", WIDE)
    url = plain.replace("//", "//me:hush@") + "?sig=a/hush"
    assert "hush" not in str(db.sql(f"explain select sum(a) from '{url}'").fetchall())
    names = db.sql(f"select distinct filename from read_parquet('{url}', filename = true)")
    assert names.fetchall() == [(plain,)]
    assert server.seen[0].headers["authorization"].endswith(base64.b64encode(b"me:hush").decode())


def test_a_redirect_takes_no_password_along(db, server):
    with Server() as other:
        url = other.put("/t.parquet", WIDE).replace("127.0.0.1", "localhost")
        server.fault = lambda _: (302, {"Location": url})
        assert total(db, server.url.replace("//", "//me:hush@") + "/t.parquet?sig=hush") == TOTAL
        assert not any("authorization" in seen.headers for seen in other.seen)
        assert "hush" not in str(other.seen)


def test_a_redirect_cannot_reach_a_local_file(db, server, tmp_path):
    (tmp_path / "t.csv").write_text("a\n1\n")
    server.fault = lambda _: (302, {"Location": (tmp_path / "t.csv").as_uri()})
    assert "redirects to an address" in failure(db, f"from '{server.url}/t.csv'")


def test_https_checks_the_certificate_and_stays_encrypted(db, server, monkeypatch, tmp_path):
    if shutil.which("openssl") is None:
        pytest.skip("making a certificate needs the openssl command")
    request = """openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out public.pem -days 1
        -subj /CN=test -addext subjectAltName=IP:127.0.0.1"""
    subprocess.run(request.split(), cwd=tmp_path, capture_output=True, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "public.pem", tmp_path / "key.pem")
    with Server(context) as secure:
        url = secure.put("/t.parquet", WIDE)
        assert "certificate" in failure(db, f"from '{url}'")
        monkeypatch.setenv("CURL_CA_BUNDLE", str(tmp_path / "public.pem"))
        assert total(db, url) == TOTAL
        assert "certificate" in failure(db, f"from '{url.replace('127.0.0.1', 'localhost')}'")
        secure.fault = lambda _: (302, {"Location": server.put("/t.parquet", WIDE)})
        assert "not https://" in failure(db, f"from '{url}'")
        assert server.seen == []


def test_the_command_reads_a_url_and_says_when_it_lacks_libcurl(command, server, monkeypatch):
    query = f"select sum(a) s from '{server.put('/t.parquet', WIDE)}'"
    assert command("query", "--format", "csv", query).stdout == f"s\n{TOTAL[0][0]}\n"
    monkeypatch.setenv("SLUICE_CURL_LIBRARY", "absent.so")
    assert "needs libcurl" in command("query", query).stderr


def test_s3_follows_no_redirect(db, s3):
    with Server() as other:
        s3.fault = lambda _: (307, {"Location": other.put("/t.csv", b"a\n1\n")})
        assert "redirect of S3 is not followed" in failure(db, "from 's3://b/t.csv'")
        assert other.seen == []


KEYS = [f"d/k={k}/{name}.csv" for k in (1, 2) for name in ("a", "b c", "é&+", "_x", "y/z")]


@pytest.mark.parametrize(
    ("pattern", "wanted"),
    [
        ("d/k=1/b c.csv", KEYS[1:2]),
        ("d/k=1/*.csv", KEYS[:4]),
        ("d/k=?/[ab]*", KEYS[:2] + KEYS[5:7]),
        ("d/**/z.csv", [KEYS[4], KEYS[9]]),
        ("d/**", KEYS),
        ("d/", [key for key in KEYS if "_" not in key]),
    ],
)
def test_s3_globs_over_several_pages(db, s3, pattern, wanted):
    for key in [*KEYS, "d/k=1/", "other.csv"]:
        s3.put(f"/b/{key}", b"a\n1\n")
    found = db.sql(f"select filename, k from read_csv('s3://b/{pattern}', filename = true)")
    assert found.fetchall() == [(f"s3://b/{key}", int(key[4])) for key in sorted(wanted)]
    assert all(seen.headers["x-amz-security-token"] == TOKEN for seen in s3.seen)


def test_s3_errors_name_the_cause_and_no_secret(db, s3, monkeypatch):
    assert "404 (NoSuchKey)" in failure(db, "from 's3://b/t.csv'")
    assert "no file matches" in failure(db, "from 's3://b/*.csv'")
    assert 'the name ".."' in failure(db, "from 's3://b/../c/t.csv'")
    assert "name of a bucket" in failure(db, "from 's3://b#/t.csv'")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-wrong")
    said = failure(db, "from 's3://b/t.csv'")
    assert "403 (AccessDenied)" in said
    assert "made" not in said


@pytest.mark.parametrize("name", ["t.parquet", "*.parquet"])
def test_s3_finds_a_buckets_region(db, s3, name):
    s3.region = "eu-north-1"
    s3.put("/b/t.parquet", WIDE)
    assert total(db, f"s3://b/{name}") == TOTAL


def test_s3_profiles(db, server, monkeypatch, tmp_path):
    server.put("/b/t.csv", b"a\n1\n")
    assert total(db, "s3://b/t.csv") == [(1,)]
    assert "authorization" not in server.seen[0].headers
    server.region = "eu-west-1"
    assert "anonymous" in failure(db, "from 's3://b/t.csv'")

    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws/credentials").write_text(
        f"[work]\naws_access_key_id = {KEY_ID}\n# Note\naws_secret_access_key={SECRET}\n"
    )
    (tmp_path / ".aws/config").write_text(
        "[profile work]\nregion = eu-west-1\ns3 =\n  region = other\n[profile role]\nrole_arn = x\n"
    )
    monkeypatch.setenv("AWS_PROFILE", "work")
    server.seen.clear()
    assert total(db, "s3://b/t.csv") == [(1,)]
    assert "/eu-west-1/" in server.seen[0].headers["authorization"]
    for profile, message in (("role", "has role_arn"), ("absent", "does not exist")):
        monkeypatch.setenv("AWS_PROFILE", profile)
        assert message in failure(db, "from 's3://b/t.csv'")


def test_import_from_s3(db, s3, tmp_path):
    db.sql(f"create table t as select 5 a; export database '{tmp_path}/out'")
    for file in (tmp_path / "out").iterdir():
        s3.put(f"/b/out/{file.name}", file.read_bytes())
    other = sluice.connect("cpu")
    other.sql("import database 's3://b/out/'")
    assert other.sql("from t").fetchall() == [(5,)]
