from __future__ import annotations

from typing import TYPE_CHECKING

from sluice._connection import Connection
from sluice._default import default_connection
from sluice._frames import Data
from sluice._options import connect

if TYPE_CHECKING:
    from sluice._widget import Dashboard


def explore(
    data: Data | str, connection: Connection | None = None, *, height: int = 820
) -> Dashboard:
    """A notebook widget that shows the dashboard for a frame, a result, or a table by its name.

    A name is looked up in the connection, by default the module's own. Anything else is copied.
    """
    try:
        from sluice._widget import Dashboard
    except ModuleNotFoundError as error:
        raise ImportError("explore needs the extra sluice-sql[notebook]") from error
    if isinstance(data, str):
        return Dashboard(connection or default_connection(), data, height)
    if connection is not None:
        raise TypeError("a connection is for a table's name; register the frame there first")
    own = connect()
    own.register("data", data)
    return Dashboard(own, "data", height)
