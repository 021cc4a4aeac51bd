#!/usr/bin/env python3
"""Time buildlint beside its peers, on the same files in one run.

The peers are looked for on PATH, and one that is missing is listed as such.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PEERS = {
    "cmake": [["gersemi", "--check", "--no-cache"], ["cmakefmt", "--check"], ["cmake-lint"]],
    "make": [["rumk", "check"], ["checkmake"]],
}


@dataclass
class Timing:
    seconds: float
    peak_megabytes: float
    exit_code: int


def measure(command: list[str], folder: Path) -> Timing:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Timing(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, process.returncode)


def measure_in_turns(jobs: list[tuple[list[str], Path]], runs: int) -> list[Timing]:
    """The median wall time and the peak memory of each command. They take turns, so that noise hits all alike."""

    def summed_up(timings: tuple[Timing, ...]) -> Timing:
        seconds = statistics.median(it.seconds for it in timings)
        worst_code = max((it.exit_code for it in timings), key=lambda code: (code < 0, code))
        return Timing(seconds, max(it.peak_megabytes for it in timings), worst_code)

    rounds = [[measure(*job) for job in jobs] for _ in range(runs)]
    return [summed_up(timings) for timings in zip(*rounds)]


def is_for_peers(path: str, dialect: str) -> bool:
    name = Path(path).name
    if dialect == "cmake":
        return name == "CMakeLists.txt" or (name.endswith(".cmake") and ".pc" not in name)
    return name in ("Makefile", "makefile", "GNUmakefile") or name.endswith(".mk")


def copy_files(binary: str, projects: Path, dialect: str, to: Path) -> list[str]:
    """Copy one dialect's files, so that no tool gets more to read than another."""
    report = subprocess.run([binary, "check", "--format", "json"], cwd=projects, capture_output=True, check=False)
    files = json.loads(report.stdout)["files"]
    paths = [f["path"] for f in files if f["dialect"] == dialect and is_for_peers(f["path"], dialect)]
    for path in paths:
        (to / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(projects / path, to / path)
    return paths


def print_table(title: str, size: int, commands: dict[str, list[str]], folder: Path, runs: int) -> None:
    print(f"\n{title}, {size / 1e6:.2f} MB\n")
    print("| Command | ms | MB/s | Peak MB | Against buildlint | Exit |\n|---|---|---|---|---|---|")
    installed = {label: command for label, command in commands.items() if shutil.which(command[0])}
    timings = dict(zip(installed, measure_in_turns([(command, folder) for command in installed.values()], runs)))
    own = next(iter(timings.values())).seconds
    for label in commands:
        if label not in timings:
            print(f"| {label} | not installed | | | | |")
            continue
        timing = timings[label]
        figures = f"{timing.seconds * 1e3:.1f} | {size / 1e6 / timing.seconds:.1f} | {timing.peak_megabytes:.0f}"
        print(f"| {label} | {figures} | {timing.seconds / own:.2f}x | {timing.exit_code} |")


def compare(binary: str, projects: Path, dialect: str, runs: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = copy_files(binary, projects, dialect, folder)
        check = [binary, "check", "--format", "json"]
        commands = {"buildlint, given the folder": check, "buildlint, given the names": check + paths}
        commands["cat"] = ["cat", *paths]
        commands.update({" ".join(peer): peer + paths for peer in PEERS[dialect]})
        size = sum((folder / path).stat().st_size for path in paths)
        print_table(f"{dialect}: {len(paths)} files", size, commands, folder, runs)


def compare_autoconf(binary: str, project: Path, runs: int) -> None:
    """This runs the project's m4 code, so give it only a project that you trust."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "project"
        shutil.copytree(project, folder, symlinks=True)
        (folder / "buildlint.toml").touch()
        commands = {
            "buildlint": [binary, "check", "--format", "json", "configure.ac"],
            "autoconf -Wall": ["autoconf", "-Wall", "--force", "--output", os.devnull],
        }
        if shutil.which("aclocal"):
            subprocess.run(["aclocal"], cwd=folder, capture_output=True, check=False)
        print_table("configure.ac", (folder / "configure.ac").stat().st_size, commands, folder, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, help="a folder of projects")
    parser.add_argument("--autoconf", type=Path, help="a trusted project whose configure.ac to time")
    parser.add_argument("--binary", type=os.path.abspath, default="target/release/buildlint")
    parser.add_argument("--runs", type=int, default=41)
    options = parser.parse_args()
    for dialect in PEERS:
        compare(options.binary, options.projects, dialect, options.runs)
    if options.autoconf:
        compare_autoconf(options.binary, options.autoconf, options.runs)


if __name__ == "__main__":
    main()
