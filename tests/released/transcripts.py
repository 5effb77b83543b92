#!/usr/bin/env python3
"""Runs, audits and records the transcripts in this folder. See README.md.

usage: transcripts.py run BUILD [PROGRAM...]
       transcripts.py seals | coverage
       transcripts.py record RELEASE CHECKOUT
"""

import difflib
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
TEXT = {"encoding": "utf-8", "errors": "surrogateescape"}
# Neither fails on its own account, so that a case's status is that of our programs.
PRELUDE = """
changes() { diff "$1" - || [ $? = 1 ]; }
kinds() { awk '!/^#/ { n[$1]++ } END { for (k in n) print k, n[k] }' | sort | paste -s -d ' ' -; }
"""


@dataclass
class Case:
    path: Path
    line: int
    command: str
    release: str = ""
    # What the release gave, then each correction: lines of output, and last the status.
    results: list = field(default_factory=list)

    def __str__(self):
        return f"{self.path.name}:{self.line}: $ {self.command}"

    def seal(self):
        text = "\n".join([self.command, *self.results[0]])
        return f"{digest(text.encode(**TEXT))} {self.path.name} {self.command}"


def digest(data):
    return hashlib.sha256(data).hexdigest()[:12]


def read_lines(path):
    return path.read_bytes().decode(**TEXT).split("\n")[:-1]


def write_lines(path, lines):
    path.write_bytes("".join(line + "\n" for line in lines).encode(**TEXT))


def parse(path):
    cases, result = [], None
    for number, line in enumerate(read_lines(path), 1):
        last = cases[-1] if cases else None
        if result is not None:
            if not re.match(r"\||\\ no newline$|exit \d+$", line):
                sys.exit(f"{path.name}:{number}: expected output or an exit status")
            result.append(line)
            if line.startswith("exit"):
                last.results.append(result)
                result = None
        elif line.startswith("$ "):
            cases.append(Case(path, number, line[2:]))
        elif re.fullmatch(r"release \S+:", line) and last and not last.results:
            last.release, result = line[8:-1], []
        elif re.match(r"corrected: \S", line) and last and last.results:
            result = []
        elif line and not line.startswith("#"):
            sys.exit(f"{path.name}:{number}: expected a command, or a correction with its reason")
    if result is not None:
        sys.exit(f"{path.name}: the last case has no exit status")
    return cases


def all_cases(programs=()):
    paths = [HERE / f"{name}.txt" for name in programs] or sorted(HERE.glob("*.txt"))
    return [case for path in paths for case in parse(path)]


def releases():
    return sorted(path.parent for path in HERE.glob("*/seals"))


def execute(case, programs, rules):
    """Runs a case in a new folder, which has copies of the files that its command names."""
    with tempfile.TemporaryDirectory() as folder:
        for path in [rules, *(HERE / "inputs").iterdir()]:
            if path.name in case.command:
                (shutil.copytree if path.is_dir() else shutil.copy)(path, Path(folder, path.name))
        for release in releases():
            if release.name in case.command:
                shutil.copytree(release, Path(folder, release.name))
        env = {k: v for k, v in os.environ.items() if not re.match("MAKE|MFLAGS|EVFILTER", k)}
        env.update(PATH=f"{programs}:{env['PATH']}", LC_ALL="C")
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", PRELUDE + case.command],
            cwd=folder, env=env, input=b"", capture_output=True, timeout=120)
    *lines, rest = done.stdout.decode(**TEXT).split("\n")
    result = [f"| {line}" if line else "|" for line in lines]
    if rest:
        result += [f"| {rest}", "\\ no newline"]
    return result + [f"exit {done.returncode}"], done.stderr.decode(errors="replace")


def execute_all(cases, build, checkout):
    programs, rules = Path(build, "bin").resolve(), Path(checkout, "scripts/evtools.mk")
    if not programs.is_dir():
        sys.exit(f"{programs} is not there")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda case: execute(case, programs, rules), cases))


def run(build, *programs):
    cases = all_cases(programs)
    for case, (got, said) in zip(cases, execute_all(cases, build, HERE.parent.parent)):
        if not case.results:
            yield f"{case}\nhas not been recorded"
        elif got != case.results[-1]:
            diff = difflib.unified_diff(case.results[-1], got, "expected", "got", lineterm="")
            yield "\n".join([str(case), *diff, said])


def present_seals(release):
    files = [path for path in [*(HERE / "inputs").rglob("*"), *release.iterdir()]
             if path.is_file() and path.name != "seals"]
    return {f"{digest(path.read_bytes())} {path.relative_to(HERE)}" for path in files} | {
        case.seal() for case in all_cases() if case.release == release.name}


def seals():
    sealed = set()
    for release in releases():
        recorded = set(read_lines(release / "seals"))
        sealed |= recorded
        for seal in sorted(recorded - present_seals(release)):
            yield f"changed or removed since {release.name}: {seal.split(' ', 1)[1]}"
    for case in all_cases():
        if not case.results or case.seal() not in sealed:
            yield f"{case}\nis not as a release gave it; put a change under `corrected: reason`"


def words_given(program, command):
    """The words that follow the program, wherever the command line runs it."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    inside = False
    for word in lexer:
        inside = os.path.basename(word) == program or (inside and word[:1] not in "|&;()")
        if inside:
            yield word


def coverage():
    for release in releases():
        for program, *options in map(str.split, read_lines(release / "options")):
            cases = all_cases([program]) if (HERE / f"{program}.txt").exists() else []
            # A usage error does not show that an option works.
            used = {word for case in cases if case.results and case.results[0][-1] != "exit 2"
                    for word in words_given(program, case.command)}
            for word in [program, *options]:
                if word not in used:
                    yield f"{program}.txt has no case for {word}, which {release.name} has"


def options_of(program):
    text = subprocess.run([program, "--help"], check=True, capture_output=True, text=True).stdout
    listed = re.findall(r"^usage:.*|^ +evtools --.*|^ {2,6}-\S+(?: --\S+)?", text, re.M)
    return sorted(set(re.findall(r"(?<![\w-])--?[\w-]+", " ".join(listed))) - {"-FORMAT"})


def record(name, checkout):
    release, build = HERE / name, Path(checkout, "build")
    release.mkdir(exist_ok=True)
    (release / "seals").touch()
    before = set(read_lines(release / "seals"))
    if not (release / "options").exists():
        write_lines(release / "options", [
            " ".join([path.name, *options_of(path)]) for path in sorted(build.glob("bin/*"))])
    old = {case.seal() for case in all_cases() if case.results}
    new = [case for case in all_cases() if not case.results]
    # From the end, so that the line numbers of the others hold.
    for case, (got, _) in reversed(list(zip(new, execute_all(new, build, checkout)))):
        lines = read_lines(case.path)
        lines[case.line:case.line] = [f"release {name}:", *got]
        write_lines(case.path, lines)
    # Seals are only ever added, and only for what ran now, so recording cannot bless an edit.
    after = before | (present_seals(release) - old)
    write_lines(release / "seals", sorted(after, key=lambda seal: seal.split(" ", 1)[::-1]))
    return []


if __name__ == "__main__":
    actions = {action.__name__: action for action in (run, seals, coverage, record)}
    if len(sys.argv) < 2 or sys.argv[1] not in actions:
        sys.exit(__doc__)
    problems = list(actions[sys.argv[1]](*sys.argv[2:]))
    sys.stdout.buffer.write("".join(f"{problem}\n" for problem in problems).encode(**TEXT))
    sys.exit(bool(problems))
