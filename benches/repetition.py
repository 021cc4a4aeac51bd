#!/usr/bin/env python3
"""Look for rules whose time or memory grows faster than their input.

Each test case that has a finding is blown up to one size, by repeating the marked word, its line or
its file. What takes too long or too much memory is listed, and the exit code is then 1.
"""

from __future__ import annotations

import argparse
import os
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from peers import measure

CASES = Path(__file__).parent.parent / "tests" / "cases"
# What is repeated around the first marked span, and what parts the copies.
UNITS = {
    "word": (r'[^\s("\[=]*«[^»]*»[^\s)"\]]*', " "),
    "line": (r"(?m)^.*«[^»]*».*\n", ""),
    "file": (r"(?s).*«.*", ""),
    "renamed file": (r"(?s).*«.*", ""),
}
# The names that differ between the copies of a renamed file.
OWN_NAME = re.compile(r"\b(?!CMAKE|AC_|AS_|AM_|PKG_|CUDA|FATAL|VERSION|PARENT|PROJECT)(?=app\b|core\b|[A-Z]+_[A-Z])")
GIVE_UP_SECONDS = 20


def firing_cases(pattern: str) -> Iterator[tuple[str, dict[str, str]]]:
    for path in sorted(CASES.glob(f"{pattern}.txt")):
        for case in re.split(r"(?m)^=== ", path.read_text(errors="replace"))[1:]:
            title, *sections = re.split(r"(?m)^--- ", case)
            parts = (section.partition("\n") for section in sections)
            files = {name: text for name, _, text in parts if "(" not in name and name != "proof"}
            if any("«" in text for text in files.values()):
                yield f"{path.stem}: {title.splitlines()[0]}", files


def blown_up(text: str, unit: str, size: int) -> str:
    def unmarked(text: str) -> str:
        return text.replace("«", "").replace("»", "")

    pattern, separator = UNITS[unit]
    found = re.search(pattern, text)
    if not found:
        return unmarked(text)
    copy = unmarked(found[0]) + separator
    stretches = OWN_NAME.split(copy) if unit == "renamed file" else [copy]
    copies = "".join(f"N{number}".join(stretches) for number in range(size // len(copy)))
    return unmarked(text[: found.start()]) + copies + unmarked(text[found.end() :])


def judge(options: argparse.Namespace, title: str, files: dict[str, str], unit: str) -> bool:
    with tempfile.TemporaryDirectory() as name:
        marked = sum("«" in text for text in files.values())
        for path, text in files.items():
            (Path(name) / path).parent.mkdir(parents=True, exist_ok=True)
            (Path(name) / path).write_text(blown_up(text, unit, options.bytes // marked))
        check = [options.binary, "check", "--select", "all", "--format", "json"]
        timing = measure(["timeout", str(GIVE_UP_SECONDS), *check], Path(name))
    is_sound = timing.exit_code in (0, 1) and timing.seconds < options.seconds and timing.peak_megabytes < 1000
    if not is_sound:
        figures = f"{timing.seconds:.1f} s, {timing.peak_megabytes:.0f} MB, exit {timing.exit_code}"
        print(f"{title} ({unit}): {figures}", flush=True)
    return is_sound


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", nargs="?", default="*", help="a pattern for the names of the case files")
    parser.add_argument("--binary", type=os.path.abspath, default="target/release/buildlint")
    parser.add_argument("--bytes", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=float, default=5)
    options = parser.parse_args()
    inputs = [(title, files, unit) for title, files in firing_cases(options.rules) for unit in UNITS]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sound = sum(pool.map(lambda each: judge(options, *each), inputs))
    print(f"{sound} of {len(inputs)} inputs stay within the bounds")
    raise SystemExit(sound < len(inputs))


if __name__ == "__main__":
    main()
