"""Options and fixtures that every folder of tests shares."""

from collections import Counter

import pytest

import sluice

BACKENDS = ("cpu", "cuda")
LEAST_SHARE_ON_DEVICE = 0.9
FEWEST_QUERIES_TO_JUDGE = 100


def pytest_addoption(parser):
    parser.addoption("--queries", type=int, default=300, help="how many queries to generate")
    parser.addoption("--seed", type=int, default=0, help="the seed of the first generated query")
    parser.addoption(
        "--backend",
        action="append",
        choices=BACKENDS,
        help="a back end that must work; by default, each one that is present",
    )


def pytest_configure(config):
    config.pluginmanager.register(Tally())


def pytest_generate_tests(metafunc):
    option = metafunc.config.getoption
    if "query_seed" in metafunc.fixturenames:
        first = option("seed")
        metafunc.parametrize("query_seed", range(first, first + option("queries")))
    if "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", option("backend") or BACKENDS, indirect=True)


@pytest.fixture(scope="session")
def backend(request):
    """The name of each back end in turn. One that was asked for by name is never skipped."""
    try:
        sluice.connect(request.param).sql("select 1")
    except sluice.BackendError as error:
        if request.config.getoption("backend"):
            raise
        pytest.skip(f"{request.param} is absent: {error}")
    return request.param


class Tally:
    """Counts how generated queries ended. Reports carry the counts, so workers add up."""

    def __init__(self):
        self.outcomes = {name: Counter() for name in BACKENDS}
        self.strategies = {name: Counter() for name in BACKENDS}

    def pytest_runtest_logreport(self, report):
        facts = dict(report.user_properties)
        if report.when == "call" and "outcome" in facts:
            self.outcomes[facts["backend"]][facts["outcome"]] += 1
            if "strategy" in facts:
                self.strategies[facts["backend"]][facts["strategy"]] += 1

    def share_on(self, backend):
        outcomes = self.outcomes[backend]
        return 1 - (outcomes["refused"] + outcomes["ran elsewhere"]) / outcomes.total()

    def falls_short(self, backend):
        judged = self.outcomes[backend].total() >= FEWEST_QUERIES_TO_JUDGE
        return judged and self.share_on(backend) < LEAST_SHARE_ON_DEVICE

    def pytest_sessionfinish(self, session):
        is_worker = hasattr(session.config, "workerinput")
        if not is_worker and any(map(self.falls_short, BACKENDS)):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        def listed(counts):
            return ", ".join(f"{count} {name}" for name, count in counts.most_common())

        write = terminalreporter.write_line
        for name, outcomes in self.outcomes.items():
            if not outcomes:
                continue
            write(f"{name} took {self.share_on(name):.1%} of the queries: {listed(outcomes)}")
            write(f"{name} strategies: {listed(self.strategies[name])}")
            if self.falls_short(name):
                write(f"FAILED: {name} must take {LEAST_SHARE_ON_DEVICE:.0%}", red=True)
