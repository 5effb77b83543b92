"""Damage an SQLite database in place, by the file format alone: nsys_damage.py FILE HOW TABLE."""

import contextlib
import pathlib
import sqlite3
import sys

INTERIOR = 5
path, how, table = pathlib.Path(sys.argv[1]), sys.argv[2], sys.argv[3]
with contextlib.closing(sqlite3.connect(path)) as database:
    root = (database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone() or [1])[0]
data = bytearray(path.read_bytes())
size = int.from_bytes(data[16:18], "big")


def number(at, length):
    return int.from_bytes(data[at:at + length], "big")


def head(page):
    return (page - 1) * size + (100 if page == 1 else 0)


def child(page, index):
    assert data[head(page)] == INTERIOR
    return number((page - 1) * size + number(head(page) + 12 + 2 * index, 2), 4)


def link(page, target, cells=50):
    """Makes it an interior page whose children are all the same."""
    at, start = head(page), size - 5 * cells
    data[at:at + 12] = bytes([INTERIOR, 0, 0, 0, cells, *start.to_bytes(2, "big"), 0]) + target.to_bytes(4, "big")
    for i in range(cells):
        data[at + 12 + 2 * i:at + 14 + 2 * i] = (start + 5 * i).to_bytes(2, "big")
    data[page * size - 5 * cells:page * size] = (target.to_bytes(4, "big") + b"\x7f") * cells


if how == "wipe":  # the second leaf, whose number of rows it prints
    leaf = child(root, 1)
    print(number(head(leaf) + 3, 2))
    data[head(leaf):leaf * size] = bytes(size)
elif how == "cycle":
    link(root, root)
else:  # "fan": one leaf is reached by 51 ** 12 paths
    target = child(root, 0)
    for _ in range(11):
        data += bytes(size)
        link(len(data) // size, target)
        target = len(data) // size
    link(root, target)
    data[28:32] = (len(data) // size).to_bytes(4, "big")
path.write_bytes(data)
