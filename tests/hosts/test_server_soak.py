"""Good, malformed and dropped requests at once: for ten minutes with --full, else two seconds."""

import random
import re
import socket
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb

from hosts.server_support import body_of, serving

ROWS = 200_000
SLOW = "select count(*) from t a, t b where a.n + b.n = a.k * b.k"
MALFORMED = [b"{", b"[]", b"\xff", body_of("selct"), body_of("select n::tinyint from t")]


def resident_kb(server):
    return int(
        re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]
    )


def send_and_drop(server, draw):
    body = body_of(SLOW)
    head = f"POST / HTTP/1.1\r\nHost: 127.0.0.1:{server.port}\r\nContent-Length: {len(body)}\r\n"
    head += "".join(f"{name}: {text}\r\n" for name, text in server.headers().items())
    whole = f"{head}\r\n".encode() + body
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(draw.choice([whole, whole[: draw.randrange(len(whole))], b"\0" * 99]))
        time.sleep(draw.random() / 200)


def keep_asking(server, seed, deadline):
    draw, answered = random.Random(seed), 0
    while time.monotonic() < deadline or not answered:
        end, kind = draw.randrange(1, ROWS), draw.random()
        if kind < 0.1:
            assert server.send(draw.choice(MALFORMED)).status == 400
        elif kind < 0.2:
            send_and_drop(server, draw)
        else:
            source = f"(select k, count(*) c, sum(n) s from t where n < {end} group by k)"
            if kind < 0.3:
                name = f"index_{end % 50}"
                server.execute(f"create table {name} as select k, n from t where k >= -{end % 50}")
                source = source.replace("from t", f"from {name}")
            found = server.rows(f"select sum(c)::bigint, sum(s)::bigint from {source}")
            assert found == [(end, end * (end - 1) // 2)]
            answered += 1
    return answered


def test_a_long_load_loses_no_answer_and_keeps_no_memory(program, tmp_path, pytestconfig):
    seconds = 600 if pytestconfig.getoption("full") else 2
    duckdb.sql(f"copy (select n, n % 99 k from range({ROWS}) r(n)) to '{tmp_path}/t.parquet'")
    with serving(program, tmp_path / "t.parquet") as server, ThreadPoolExecutor(8) as pool:
        deadline = time.monotonic() + seconds
        clients = [pool.submit(keep_asking, server, seed, deadline) for seed in range(8)]
        sizes = []
        for _ in range(30):
            time.sleep(seconds / 30)
            sizes.append(resident_kb(server))
        answered = [client.result() for client in clients]
    print(f"{sum(answered)} answers; resident kB: {sizes}")
    assert min(answered) > 0
    if seconds > 2:
        assert statistics.median(sizes[20:]) < 1.1 * statistics.median(sizes[10:20])
