"""Runs clang-tidy on each given file, unless it has passed with the same inputs before.

Those are the file, the project's headers that it reaches, its command, the checks and the installed
packages. Passes are recorded in the user's cache folder, so a fresh checkout finds them too.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATABASE = ROOT / "build/lint"
PASSES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "sluice/clang-tidy"


def ask_compiler(option: str) -> str:
    return subprocess.check_output([ROOT / ".env/bin/c++", option], text=True).strip()


@functools.cache
def includes_of(file: Path) -> list[Path]:
    names = re.findall(r'(?m)^#include ["<](.+)[">]', file.read_text())
    folders = (file.parent, ROOT / "src", ROOT / "include", ROOT / "tests")
    return [path for name in names for folder in folders if (path := folder / name).is_file()]


def reached_from(file: Path) -> list[Path]:
    reached = [file]
    for each in reached:
        reached.extend(path for path in includes_of(each) if path not in reached)
    return reached


def main(files: list[str]) -> int:
    # The build's compiler knows these paths by itself, so the database does not hold them.
    toolchain = [
        f"--gcc-toolchain={ROOT}/.env",
        f"--sysroot={ask_compiler('-print-sysroot')}",
        f"--target={ask_compiler('-dumpmachine')}",
        f"-isystem{ROOT}/.env/include",
    ]
    tidy = [f"{ROOT}/.env-lint/bin/clang-tidy", "-p", str(DATABASE), "--quiet"]
    tidy += [f"--extra-arg={argument}" for argument in toolchain]
    entries = json.loads((DATABASE / "compile_commands.json").read_text())
    commands = {entry["file"]: entry["command"] for entry in entries}
    manifests = [
        ROOT / name for name in (".clang-tidy", "environment.yml", "environments/lint.yml")
    ]

    def check(name: str) -> bool:
        file = ROOT / name
        inputs = [*tidy, commands.get(str(file), name)]
        inputs += [path.read_text() for path in (*manifests, *reached_from(file))]
        record = PASSES / hashlib.sha256(repr(inputs).replace(str(ROOT), "").encode()).hexdigest()
        if not record.exists():
            done = subprocess.run([*tidy, file], capture_output=True, text=True)
            if done.returncode != 0:
                print(done.stdout + done.stderr)
                return False
        record.touch()
        return True

    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(check, files)).count(False)


if __name__ == "__main__":
    sys.exit(1 if main(sys.argv[1:]) else 0)
