"""The protocol of `sluice serve`, and each of its default guards."""

import json
import select
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlencode

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hosts import remote_support
from hosts.server_support import body_of, rows_in, serving

ROWS = 200_000
ENDLESS = "select count(*) from t a, t b, t c where (a.id * 7 + b.id) % (c.id + 2) = 1"
PAGE = "http://localhost:5173"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    random = np.random.default_rng(3)
    path = tmp_path_factory.mktemp("served") / "t.parquet"
    columns = {
        "id": np.arange(ROWS),
        "x": random.integers(0, 1000, ROWS),
        "s": np.char.add("é", random.integers(0, 9, ROWS).astype(str)),
    }
    pq.write_table(pa.table(columns), path)
    return path


@pytest.fixture(scope="module")
def server(program, file):
    with serving(program, file, "--allow-origin", PAGE) as running:
        yield running


def expected(file, sql):
    return duckdb.sql(f"with t as (from '{file}') {sql}").fetchall()


def test_a_query_gives_an_arrow_stream(server, file):
    sql = "select s, count(*), max(x) from t where id % 3 = 1 group by s order by s"
    response = server.ask(sql)
    assert rows_in(response) == expected(file, sql)
    assert response.headers["Content-Type"] == "application/vnd.apache.arrow.stream"
    assert json.loads(response.headers["Sluice-Route"])["backend"] == "cpu"
    assert server.rows("from t where id < 0") == []
    by_get = server.send(method="GET", path="/?" + urlencode({"type": "arrow", "sql": sql}))
    assert by_get.body == response.body


def test_a_statement_without_rows_succeeds_as_either_type(server):
    response = server.ask("create view rowless as select 7")
    assert (response.status, response.body) == (200, b"")
    assert server.rows("from rowless") == [(7,)]


def test_parameters_stay_values(server):
    given = [["", "VARCHAR", "'; drop table t; --"], ["", "NULL", None]]
    response = server.send(body_of("select ?, ?::int", parameters=given))
    assert rows_in(response) == [("'; drop table t; --", None)]


def test_many_clients_get_their_own_answers(server, file):
    queries = [
        f"select s, count(*) from t where x < {end} group by s order by s" for end in range(60)
    ]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(server.rows, queries)) == [expected(file, sql) for sql in queries]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "JSON"),
        (b'{"type": "arrow"}', "JSON"),
        (b'{"type": "arrow", "sql": 7}', "JSON"),
        (b'{"type": "arrow", "sql": "select \'\xff\'"}', "JSON"),
        (b"[" * 100_000, "nested"),
        (body_of("select 1", "json"), "type"),
        (body_of(" ; "), "no statement"),
        (body_of("select nothing from t"), "nothing"),
        (body_of("select ?", parameters=[["only a name"]]), "JSON"),
    ],
    ids=range(9),
)
def test_a_bad_request_gets_its_reason(server, body, message):
    response = server.send(body)
    assert response.status == 400
    assert message in response.body.decode(errors="replace")


def test_it_listens_on_loopback_alone(server):
    assert server.address.startswith(f"http://127.0.0.1:{server.port}/#token=")
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    own = [
        line[1] for line in sockets if line[1].endswith(f":{server.port:04X}") and line[3] == "0A"
    ]
    assert own == [f"0100007F:{server.port:04X}"]


def test_a_second_server_cannot_share_the_port(server, program):
    second = subprocess.run(
        [program, "serve", "--port", str(server.port)], capture_output=True, text=True, timeout=60
    )
    assert second.returncode == 1
    assert "--port" in second.stderr


@pytest.mark.parametrize("given", [None, "Bearer", "Bearer wrong", "Basic {}", "Bearer {}0"])
def test_a_query_needs_the_token(server, given):
    header = given and given.format(server.token)
    assert server.ask("select 1", Authorization=header).status == 401
    path = "/?type=arrow&sql=select+1"
    assert server.send(method="GET", path=path, Authorization=header).status == 401


def test_each_start_has_its_own_token_unless_one_is_given(server, program):
    with serving(program) as other:
        assert len(other.token) == 32
        assert other.token != server.token
    with serving(program, token="from the environment") as other:
        assert other.rows("select 1") == [(1,)]
        assert other.token not in other.address


@pytest.mark.parametrize(
    "host", ["other.example", "localhost.other.example", "127.0.0.1.example:80"]
)
def test_other_names_for_it_are_refused(server, host):
    assert server.ask("select 1", Host=host).status == 403
    assert server.send(method="GET", Host=host).status == 403
    assert server.ask("select 1", Host="localhost:8000").status == 200


@pytest.mark.parametrize("origin", ["https://other.example", "http://localhost:5174", "null"])
def test_other_pages_are_refused(server, origin):
    for response in (
        server.ask("select 1", Origin=origin),
        server.send(None, "OPTIONS", Origin=origin),
    ):
        assert response.status == 403
        assert "Access-Control-Allow-Origin" not in response.headers


def test_its_own_page_and_an_allowed_one_may_call_it(server):
    assert server.ask("select 1", Origin=f"http://127.0.0.1:{server.port}").status == 200
    preflight = server.send(None, "OPTIONS", Origin=PAGE, Authorization=None)
    assert preflight.status == 204
    assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    assert server.ask("select nothing", Origin=PAGE).headers["Access-Control-Allow-Origin"] == PAGE


@pytest.mark.parametrize(
    "sql",
    [
        "from '{file}'",
        "describe '{file}'",
        "from read_parquet('{file}')",
        "from t where id in (from read_csv('{folder}/*'))",
        "create view leak as from '{file}'",
        "create table leak as from read_json('{file}')",
        "copy t from '{file}'",
        "copy t to '{folder}/out.csv'",
        "export database '{folder}/out'",
        "import database '{folder}'",
        "insert into t from t",
        "update t set x = 0",
        "delete from t",
        "alter table t drop column x",
        "drop table t",
        "create or replace table t as select 1",
        "create or replace view T as select 1",
        "create table empty (n int)",
        "set disabled_optimizers = 'push_filters'",
    ],
)
def test_sql_reads_no_file_and_changes_no_table(server, file, sql):
    response = server.ask(sql.format(file=file, folder=file.parent), "exec")
    assert response.status == 400
    assert b"a server " in response.body
    assert list(file.parent.iterdir()) == [file]
    check = "select count(*), sum(x)::bigint from t"
    assert server.rows(check) == expected(file, check)


def test_sql_reads_no_url(program, file, monkeypatch, tmp_path):
    remote_support.forget_settings(monkeypatch, tmp_path)
    with remote_support.Server() as remote:
        url = remote.put("/b/t.parquet", file.read_bytes())
        monkeypatch.setenv("AWS_ENDPOINT_URL", remote.url)
        with serving(program, file) as server:
            for sql in (
                f"from '{url}'",
                f"describe from read_csv('{url}')",
                f"create view leak as from '{url}'",
                f"copy t from '{url}'",
                "from read_parquet('s3://b/*.parquet')",
                "import database 's3://b'",
                f"import database '{remote.url}/b'",
            ):
                response = server.ask(sql, "exec")
                assert (response.status, b"a server " in response.body) == (400, True), sql
        assert remote.seen == []


def test_a_time_zone_is_no_path(server):
    response = server.ask("select timezone('/usr/share/zoneinfo/UTC', timestamp '2020-01-01')")
    assert response.status == 400


def test_an_app_may_load_a_table_that_is_served(server):
    server.execute("create table if not exists t as from read_parquet('absent.parquet')")
    assert server.rows("select count(*) from t") == [(ROWS,)]


def test_no_client_can_change_a_scratch_table(server):
    create = "create or replace table few as select id from t where id < 2"
    server.execute(create)
    server.execute(create)
    for change in ["create or replace table few as select 9", "insert into few values (9)"]:
        assert server.ask(change, "exec").status == 400
    server.execute("drop table few")
    assert server.rows("from few") == [(0,), (1,)]


def test_an_index_that_two_clients_define_differently_is_read_by_neither(server):
    create = "create schema if not exists mosaic; create table if not exists mosaic.{} as select {}"
    server.execute(create.format("agreed", 1))
    server.execute(create.format("disputed", 1))
    assert server.ask(create.format("disputed", 2), "exec").status == 400
    assert server.ask("from mosaic.disputed").status == 400
    assert server.ask(create.format("disputed", 1), "exec").status == 400
    server.execute("drop schema if exists mosaic cascade")
    assert server.rows("from mosaic.agreed") == [(1,)]


def test_a_name_is_free_again_if_its_query_failed(server):
    assert server.ask("create table retried as select nothing", "exec").status == 400
    server.execute("create table retried as select 1")
    assert server.rows("from retried") == [(1,)]


def test_scratch_tables_are_bounded_and_still_answer(program, file):
    with serving(program, file, "--request-memory", "40MB") as small:
        for n in range(40):
            small.execute(f"create table s{n} as select id * id + {n} as square from t")
        kinds = small.rows(
            "select table_type from information_schema.tables where table_name <> 't'"
        )
        assert 1 <= kinds.count(("BASE TABLE",)) <= 10_000_000 // (8 * ROWS)
        assert [small.rows(f"select min(square) from s{n}") for n in (0, 39)] == [[(0,)], [(39,)]]


def test_a_request_has_limits_of_size_time_and_memory(program, file):
    with serving(program, file, "--time-limit", "1.5", "--request-memory", "40MB") as small:
        assert small.ask("select 1" + " " * 2**20).status == 413
        assert small.ask(ENDLESS).status == 504
        assert small.ask("select repeat(s, 500) || id from t").status == 507
        assert small.rows("select count(*) from t") == [(ROWS,)]


def test_overload_is_refused_and_dropped_requests_are_cancelled(program, file):
    with serving(program, file, "--time-limit", "3600") as patient:
        with ExitStack() as stack:
            connections = [stack.enter_context(patient.connect()) for _ in range(257)]
            for connection in connections:
                connection.request("POST", "/", body_of(ENDLESS), patient.headers())
            sockets = [connection.sock for connection in connections]
            (ready,), _, _ = select.select(sockets, [], [], 60)
            response = connections[sockets.index(ready)].getresponse()
            assert (response.status, response.headers["Retry-After"]) == (503, "1")
        while (response := patient.ask("select count(*) from t")).status == 503:
            pass
        assert rows_in(response) == [(ROWS,)]


@pytest.mark.usefixtures("webgpu")
def test_a_large_table_with_an_unsupported_column_goes_to_the_gpu(program, tmp_path):
    rows = 2**24
    columns = {"x": np.ones(rows, np.int8), "odd": pa.nulls(rows, pa.decimal256(50, 0))}
    pq.write_table(pa.table(columns), tmp_path / "big.parquet")
    with serving(program, tmp_path / "big.parquet", backend="webgpu") as running:
        assert running.rows("select count(*) from big where x = 1") == [(rows,)]
