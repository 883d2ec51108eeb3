"""The kernel's side of `explore`. `web/tests/served.spec.ts` drives the page's."""

import pandas as pd
import pyarrow as pa
import pytest

import sluice


def ask(widget, sql, *parameters):
    replies = []
    widget.send = lambda content, buffers=None: replies.append((content, buffers))
    widget._handle_custom_msg({"id": "a", "sql": sql, "parameters": list(parameters)}, [])
    ((content, buffers),) = replies
    assert content["id"] == "a"
    return content.get("error") or pa.ipc.open_stream(buffers[0]).read_all().to_pylist()


def test_a_frame_is_queried_with_parameters():
    widget = sluice.explore(pd.DataFrame({"n": [1, 2, 3]}))
    assert ask(widget, "select max(n) m from data where n < ?", ["", "INTEGER", "3"]) == [{"m": 2}]
    assert "absent" in ask(widget, "select absent from data")
    assert ask(widget, "create table t as select 1") == []
    assert "srcdoc" in widget.get_state()["_esm"]


def test_a_table_is_found_in_its_connection_and_its_name_stays_text(db):
    name = '"><script>'
    db.register(name, {"n": [7]})
    widget = sluice.explore(name, db)
    assert 'data-table="&quot;&gt;&lt;script&gt;"' in widget.page
    assert ask(widget, 'from """><script>"') == [{"n": 7}]
    with pytest.raises(sluice.BindError):
        sluice.explore("absent", db)
