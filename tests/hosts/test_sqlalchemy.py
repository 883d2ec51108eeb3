import datetime as dt
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
import sqlalchemy as sa
from sqlalchemy import orm

import sluice.sqlalchemy

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def engine(db):
    db.sql("""
        create table "Sales 'x'" as select range::int "from", 1.25::decimal(5, 2) cost,
            'c' || range % 2 city, date '2020-01-02' "day", interval 1 hour span from range(10);
        create view cheap as select city from "Sales 'x'"
    """)
    return sa.create_engine("sluice://", creator=db.cursor)


def test_reflection(engine):
    inspector = sa.inspect(engine)
    assert (inspector.get_table_names(), inspector.get_view_names()) == (["Sales 'x'"], ["cheap"])
    assert (inspector.has_table("CHEAP"), inspector.has_table("cheap", "other")) == (True, False)
    metadata = sa.MetaData()
    metadata.reflect(engine, views=True)
    columns = metadata.tables["Sales 'x'"].columns
    assert [(column.name, column.type.compile(engine.dialect)) for column in columns] == [
        ("from", "INTEGER"),
        ("cost", "DECIMAL(5, 2)"),
        ("city", "VARCHAR"),
        ("day", "DATE"),
        ("span", "INTERVAL"),
    ]
    with pytest.raises(sa.exc.NoSuchTableError):
        sa.Table("absent", metadata, autoload_with=engine)


def test_expressions(engine):
    sales = sa.Table("Sales 'x'", sa.MetaData(), autoload_with=engine)
    n = sales.c["from"]
    totals = sa.select(sales.c.city, sa.func.sum(n)).where(n.in_([1, 2, 3])).group_by(sales.c.city)
    with engine.connect() as connection:
        for query, expected in [
            (totals.order_by(sales.c.city), [("c0", 2), ("c1", 4)]),
            (sa.select(n // 2, n / 2, n % 2).offset(9), [(4, 4.5, 1)]),
            (sa.select(n).where(sales.c.city.contains("1")).limit(2).offset(1), [(3,), (5,)]),
            (sa.select(n).where(n.in_([])), []),
            (sa.select(sa.func.count()).where(n.not_in([])), [(10,)]),
            (
                sa.select(sales).where(sales.c.span == dt.timedelta(hours=1)).limit(1),
                [(0, Decimal("1.25"), "c0", dt.date(2020, 1, 2), dt.timedelta(hours=1))],
            ),
        ]:
            assert connection.execute(query).all() == expected
        with pytest.raises(sa.exc.ProgrammingError, match="unknown table"):
            connection.execute(sa.text("from absent"))


def test_frames_go_there_and_back():
    engine = sa.create_engine("sluice:///:memory:?backend=cpu&threads=1")
    frame = pd.DataFrame(
        {
            "n": [1, 2**40],
            "x": [0.1, None],
            "s": ["'); --", None],
            "b": [True, False],
            "t": pd.to_datetime(["2020-01-02 03:04:05", None]).as_unit("us"),
        }
    )
    frame.to_sql("t", engine, index=False)
    frame.to_sql("t", engine, index=False, if_exists="replace")
    pd.testing.assert_frame_equal(pd.read_sql("t", engine), frame)
    with engine.connect(), ThreadPoolExecutor(1) as pool:
        found = pool.submit(pl.read_database, "select sum(n) from t", engine).result()
    assert found.item() == 1 + 2**40
    assert not sa.inspect(sa.create_engine("sluice://")).has_table("t")


def test_the_orm_over_a_table_that_exists(engine):
    class Base(orm.DeclarativeBase):
        pass

    class Sale(Base):
        __tablename__ = "Sales 'x'"
        number: orm.Mapped[int] = orm.mapped_column("from", primary_key=True)
        city: orm.Mapped[str]

    with orm.Session(engine) as session:
        session.get(Sale, 3).city = "Oslo"
        session.add(Sale(number=10, city="Oslo"))
        session.delete(session.get(Sale, 0))
        session.commit()
        assert session.scalars(sa.select(Sale.number).filter_by(city="Oslo")).all() == [3, 10]
        assert session.get(Sale, 0) is None


def test_a_rollback_warns_that_the_changes_stay(engine):
    with engine.connect() as connection:
        connection.execute(sa.text("drop view cheap"))
        with pytest.warns(sluice.Warning, match="no transactions"):
            connection.rollback()
