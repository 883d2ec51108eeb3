"""Counts how generated queries end, so that a device which refuses too many fails the run."""

from collections import Counter, defaultdict

import pytest

# Fewer cannot show a share, but one of them must still run.
FEWEST_FOR_A_SHARE = 20
FEWEST_TO_JUDGE = 4
# The share that CUDA must take of a generator's queries that have rows. The CPU takes all.
LEAST_SHARES = {"make_query": 0.9}
LEAST_SHARE = 0.7
# Of that, for an API that may lack 64-bit floats. It must also run this share of CUDA's queries.
PORTABLE_SHARE = 0.9
TAKEN = ("ran", "failed as DuckDB does")


class Tally:
    """Reports carry the attempts, so workers add up."""

    def __init__(self):
        self.outcomes = defaultdict(dict)  # By generator and back end, then by seed.

    def pytest_runtest_logreport(self, report):
        for name, attempt in report.user_properties:
            if name == "attempt" and report.when == "call":
                generator, backend, seed, outcome = attempt
                self.outcomes[generator, backend][seed] = outcome

    def taken(self, generator, backend):
        outcomes = self.outcomes.get((generator, backend), {})
        return {seed for seed, outcome in outcomes.items() if outcome in TAKEN}

    def shortfall(self, generator, backend):
        outcomes = self.outcomes[generator, backend]
        tried = {seed for seed, outcome in outcomes.items() if outcome != "had no rows"}
        taken = self.taken(generator, backend)
        if len(tried) < FEWEST_FOR_A_SHARE:
            return len(tried) >= FEWEST_TO_JUDGE and not taken
        least = LEAST_SHARES.get(generator, LEAST_SHARE) if len(outcomes) >= 100 else LEAST_SHARE
        if not backend.endswith(("webgpu", "opencl")):
            return len(taken) < least * len(tried)
        on_cuda = self.taken(generator, "cuda") & tried
        return len(taken) < PORTABLE_SHARE * least * len(tried) or len(
            taken & on_cuda
        ) < PORTABLE_SHARE * len(on_cuda)

    def pytest_sessionfinish(self, session):
        is_worker = hasattr(session.config, "workerinput")
        if not is_worker and any(self.shortfall(*key) for key in self.outcomes):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        for (generator, backend), outcomes in sorted(self.outcomes.items()):
            counts = Counter(outcomes.values()).most_common()
            listed = ", ".join(f"{count} {name}" for name, count in counts)
            terminalreporter.write_line(f"{generator} on {backend}: {listed}")
            if self.shortfall(generator, backend):
                terminalreporter.write_line(f"FAILED: {backend} took too few of those", red=True)
