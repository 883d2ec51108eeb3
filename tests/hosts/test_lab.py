import json
import re
from xml.etree import ElementTree

import pytest

EXPERIMENTS = [
    *("count", "count-million", "compaction", "histogram", "histogram-skew", "sums", "sums-skew"),
    *("join-build", "locality", "match-any", "operations", "retries", "contenders", "result"),
    "bystanders",
]
ON_CPU = ("lab", "--quick", "--backend", "cpu", "--threads", "2")


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def variants_run(experiment):
    return {
        variant["name"]
        for variant in experiment["variants"]
        if any("value" in point for point in variant["points"])
    }


def test_every_experiment_is_right_or_says_why_it_was_not_run(command, tmp_path, backend):
    finished = command("lab", "--quick", "--backend", backend, "--threads", "2")
    assert finished.returncode == 0, finished.stderr
    assert finished.stderr.endswith("Wrote sluice-lab.json\nWrote sluice-lab.html\n")
    report = json.loads((tmp_path / "sluice-lab.json").read_text())
    assert (report["version"], report["quick"], report["passed"]) == (1, True, True)
    [device] = report["devices"]
    assert device["backend"] == backend
    experiments = {experiment["id"]: experiment for experiment in device["experiments"]}
    assert list(experiments) == EXPERIMENTS

    for experiment in experiments.values():
        assert experiment["title"] in finished.stdout
        assert experiment["advice"] in finished.stdout
        for point in (point for each in experiment["variants"] for point in each["points"]):
            assert point["skipped"] in finished.stdout if "skipped" in point else point["value"] > 0
    assert ("match_any, add 1" in variants_run(experiments["match-any"])) == (backend == "cuda")
    assert ("lane copies" in variants_run(experiments["sums"])) == (backend != "cpu")
    assert ("thread-local counters" in variants_run(experiments["count"])) == (backend == "cpu")
    racy = experiments["histogram"]["variants"][0]["points"]
    assert all(0 <= point["lost_updates"] < point["items"] for point in racy)

    page = (tmp_path / "sluice-lab.html").read_text()
    assert not re.search(r"<script|<link|src=|url\(|href=\"[^#]", page)
    charts = re.findall(r'^(<svg .*</svg>)\n<p class="advice">.', page, re.MULTILINE)
    assert [ElementTree.fromstring(chart).get("id") for chart in charts] == [
        f"{backend}-{name}" for name in EXPERIMENTS if variants_run(experiments[name])
    ]


def test_by_default_each_backend_is_measured_or_explained(command, tmp_path, monkeypatch):
    monkeypatch.setenv("SLUICE_CUDA_LIBRARY", str(tmp_path / "absent.so"))
    finished = command("lab", "--quick", "--format", "json", "--json", "a", "--html", "b")
    assert finished.returncode == 0, finished.stderr
    assert names_in(tmp_path) == ["a", "b"]
    assert finished.stdout == (tmp_path / "a").read_text()
    report = json.loads(finished.stdout)
    assert not any(device["software"] for device in report["devices"])
    assert "absent.so" in report["absent"][0]["reason"]
    listed = [each["backend"] for each in report["devices"] + report["absent"]]
    assert sorted(listed) == ["cpu", "cuda", "opencl", "webgpu"]


@pytest.mark.parametrize(
    ("name", "start", "other"),
    [("out.json", "{", "sluice-lab.html"), ("out.HTML", "<!doctype", "sluice-lab.json")],
)
def test_output_names_the_file_of_its_extension(command, tmp_path, name, start, other):
    finished = command(*ON_CPU, "--output", name)
    assert finished.stdout.startswith("== cpu: 2 threads ==")
    assert names_in(tmp_path) == [name, other]
    assert (tmp_path / name).read_text().startswith(start)


def test_with_a_format_output_takes_what_would_be_printed(command, tmp_path):
    finished = command(*ON_CPU, "--format", "table", "--output", "out.txt", "--json", "")
    assert (finished.returncode, finished.stdout) == (0, "")
    assert names_in(tmp_path) == ["out.txt", "sluice-lab.html"]
    assert (tmp_path / "out.txt").read_text().startswith("== cpu")


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (("--format", "csv"), 2, "only table or json"),
        (("--output", "out.parquet"), 2, ".json or .html"),
        (("--output", "a.json", "--json", "b.json"), 2, "--json names that file"),
        (("--json", "same", "--html", "same"), 2, "a file each"),
        (("--html", "missing/out.html"), 1, "cannot write missing/out.html"),
        (("--backend", "cuda"), 1, "cuda is unavailable"),
    ],
)
def test_a_bad_request_measures_and_writes_nothing(
    command, tmp_path, monkeypatch, options, code, message
):
    monkeypatch.setenv("SLUICE_CUDA_LIBRARY", str(tmp_path / "absent.so"))
    finished = command("lab", *options)
    assert (finished.returncode, finished.stdout) == (code, "")
    assert message in finished.stderr.splitlines()[0]
    assert names_in(tmp_path) == []


@pytest.mark.usefixtures("emulator")
def test_a_device_that_fails_is_reported(command, tmp_path, monkeypatch):
    monkeypatch.setenv("SLUICE_EMULATOR_FAULT", "fail")
    finished = command("lab", "--quick", "--backend", "cuda")
    assert finished.returncode == 1
    assert "error: cuda: CUDA failed" in finished.stderr
    assert json.loads((tmp_path / "sluice-lab.json").read_text())["passed"] is False
    assert "Failed: cuda" in (tmp_path / "sluice-lab.html").read_text()
