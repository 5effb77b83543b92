"""evstat on an archive of four ranks, against the time that it takes only to unpack it."""

import pathlib
import shutil
from collections.abc import Callable

from inputs import Inputs
from measure import Command
from races import Peer, Race, count, ev_of, installed, json_of, piped, same_bytes

RANKS = 4


def folder_of(inputs: Inputs) -> pathlib.Path:
    trace = json_of(inputs)

    def make(folder: pathlib.Path) -> None:
        folder.mkdir()
        for rank in range(RANKS):
            shutil.copyfile(trace, folder / f"rank{rank}.json")

    return inputs.kept("ranks", make)


def race_of(kind: str, suffix: str, unpack: Command) -> Callable[[Inputs], Race]:
    def race(inputs: Inputs) -> Race:
        folder = folder_of(inputs)
        whole = sum(file.stat().st_size for file in folder.iterdir())

        def make(path: pathlib.Path) -> None:
            pathlib.Path(shutil.make_archive(str(path), kind, folder)).rename(path)

        source = inputs.kept(f"ranks{suffix}", make)
        peers = [
            Peer("the folder", True, piped(["evstat", folder]), same_bytes, rival=False),
            Peer(
                f"{unpack[0]} alone",
                installed(str(unpack[0])),
                piped([*unpack, source], ["wc", "-c"]),
                lambda _, size: int(size.read_text()) == whole,
                rival=False,
            ),
        ]
        events = RANKS * count("^X", ["cat", ev_of(inputs)])
        return Race(f"evstat ranks{suffix}", source, events, piped(["evstat", source]), peers)

    race.__name__ = "archives"
    return race


RACES = [race_of("gztar", ".tar.gz", ["tar", "-xOf"]), race_of("zip", ".zip", ["unzip", "-p"])]
