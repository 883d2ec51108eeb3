"""The dashboard in a frame of a notebook's page, whose queries run on the kernel's engine."""

from __future__ import annotations

import html
from pathlib import Path
from typing import Any

import anywidget
import pyarrow.ipc
import traitlets

from sluice._connection import Connection
from sluice._errors import Error, UnsupportedError
from sluice._parameters import quoted
from sluice._result import Result

_PAGES = Path(__file__).with_name("sluice-dashboard")


def _read(name: str) -> str:
    if not _PAGES.is_dir():
        raise UnsupportedError("this build has no dashboard; `make wheel` builds one that has")
    return (_PAGES / name).read_text(encoding="utf-8")


def _page_for(table: str) -> str:
    page = _read("widget.html")
    return page.replace("<html", f'<html data-table="{html.escape(table)}"', 1)


class Dashboard(anywidget.AnyWidget):
    page = traitlets.Unicode().tag(sync=True)
    height = traitlets.Int().tag(sync=True)

    def __init__(self, connection: Connection, table: str, height: int) -> None:
        # A variable of that name would be gone by the time that the page asks.
        connection._native.sql(f"describe main.{quoted(table)}", [])
        self._esm = _read("widget.js")
        super().__init__(page=_page_for(table), height=height)
        self._connection = connection
        self.on_msg(self._answer)

    def _answer(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        try:
            parameters = [tuple(parameter) for parameter in request["parameters"]]
            result = Result(self._connection._native.sql(request["sql"], parameters)[0])
            rows, sink = result.to_arrow(), pyarrow.BufferOutputStream()
            with pyarrow.ipc.new_stream(sink, rows.schema) as writer:
                writer.write_table(rows)
        except (Error, MemoryError) as error:
            self.send({"id": request["id"], "error": str(error)})
            return
        route = {
            "backend": result.backend,
            "strategy": result.strategy,
            "queriesInScan": result.queries_in_scan,
            "elapsedMs": result.elapsed_ms,
        }
        self.send({"id": request["id"], "route": route}, [sink.getvalue().to_pybytes()])
