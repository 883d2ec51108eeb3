"""The examples in the manual run as they are written, and its links lead somewhere."""

import gzip
import re
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md")), ROOT / "web/README.md"]
FLIGHTS = ROOT / "data/flights-3m.parquet"
TABLES = """
    create view flights as from 'flights.parquet';
    create view events as from 'events.parquet';
    create table airports as select 'SFO' iata, 'CA' state;
    create table hubs as select 'SFO' code;
    create table paragraphs as select 'A' book, 'Her umbrella' as text;
"""


def examples(language, start):
    """A block that starts otherwise is a grammar or a fragment."""
    return [
        pytest.param(block, id=f"{page.relative_to(ROOT)}:{number}")
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
        )
        if re.match(start, block)
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Every file that an example names."""
    if not FLIGHTS.exists():
        pytest.skip("`make demo` fetches the flights")
    folder = tmp_path_factory.mktemp("docs")
    flights = pq.ParquetFile(FLIGHTS).read_row_group(0).slice(0, 1000)
    names = ["flights", "flights-3m", "data/flights-3m", "shared/flights/0", "trips", "a", "b"]
    for name in [*names, "trips/year=2024/city=Oslo/0"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(flights), folder / f"{name}.parquet")
    event = {"device": {"os": "a"}, "tags": ["b"], "payload": '{"ok": true}'}
    pq.write_table(pa.Table.from_pylist([event]), folder / "events.parquet")
    for name in ("logs", "node_modules"):
        (folder / name).mkdir()
    (folder / "logs/2024-01-02.csv").write_text("n\n1\n")
    (folder / "export.csv.gz").write_bytes(gzip.compress(b"day;word\n01/02/2024;caf\xe9\n"))
    (folder / "build").symlink_to(Path(sluice.__file__).parents[2])
    (folder / "node_modules/sluice").symlink_to(ROOT / "web")
    return folder


def run(folder, *command):
    options = {"input": "n\n1\n", "capture_output": True, "text": True, "timeout": 600}
    done = subprocess.run(command, cwd=folder, **options)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("block", examples("sql", "(?i)select"))
def test_sql(folder, block):
    local = block.replace("s3://bucket/trips", "shared/flights").replace("?", "'her'")
    assert "://" not in local, "a test reaches no other machine"
    run(folder, "build/sluice", "query", TABLES + local)


@pytest.mark.parametrize("block", examples("sh", "build/sluice query"))
def test_the_command(folder, block):
    """A server never ends, and has tests of its own."""
    run(folder, "sh", "-ec", re.sub(r"(?m)^build/sluice serve.*", "", block))


@pytest.mark.parametrize("block", examples("python", "import"))
def test_python(folder, block):
    local = block.replace('"tcp://scheduler:8786"', "processes=False, dashboard_address=None")
    run(folder, sys.executable, "-c", local.replace('"/shared/', '"shared/'))


@pytest.mark.parametrize("block", examples("js", 'import { Sluice } from "sluice"'))
def test_javascript(folder, block):
    if not (ROOT / "web/dist").exists():
        pytest.skip("`make web` builds the package")
    run(folder, ROOT / ".env/bin/node", "--input-type=module", "-e", f"{block}await db.close();")


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!\w+://)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
