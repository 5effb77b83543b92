"""Fills a folder with links to the programs of a base Debian, some packages and what they need.

usage: bare_path.py FOLDER PACKAGE...

With that folder for a PATH, whatever else this machine has installed is out of reach.
"""

import re
import subprocess
import sys
from pathlib import Path

FIELDS = "${db:Status-Status};${Package};${Essential};${Priority};${Provides};${Pre-Depends},${Depends}\n"


def query(*arguments):
    return subprocess.check_output(["dpkg-query", *arguments], text=True).splitlines()


def names(text):
    """The packages in a list, without versions and architectures."""
    return re.findall(r"(?:^|[,|])\s*([^\s,|:]+)", text)


def base_and(wanted):
    depends, providers = {}, {}
    for line in query("-W", "-f", FIELDS):
        status, package, essential, priority, provides, needed = line.split(";")
        if status == "installed":
            depends[package] = needed.split(",")
            providers[package] = package
            for name in names(provides):
                providers.setdefault(name, package)
            if essential == "yes" or priority == "required":
                wanted.append(package)
    found = set()
    while wanted:
        package = providers[wanted.pop()]
        if package not in found:
            found.add(package)
            for choices in depends[package]:
                wanted += [name for name in names(choices) if name in providers][:1]
    return found


def main(folder, *packages):
    files = map(Path, query("-L", *base_and(list(packages))))
    programs = [path for path in files if re.fullmatch(r"(/usr)?/s?bin", str(path.parent))]
    # No package lists the likes of awk and cc, which lead to one of several programs.
    targets = {path.resolve() for path in programs}
    for choice in Path("/etc/alternatives").iterdir():
        if choice.resolve() in targets:
            programs.append(Path("/usr/bin", choice.name))
    Path(folder).mkdir(parents=True)
    for name, path in {path.name: path for path in programs if path.is_file()}.items():
        Path(folder, name).symlink_to(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
