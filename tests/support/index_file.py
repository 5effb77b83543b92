"""An indexed file as evindex(5) describes it, read without our library.

usage: index_file.py frames FILE       each frame's kind, offset, size and lines
       index_file.py check FILE        holds the directory to the text
       index_file.py bars FILE         each slice of the picture: process, track, depth, start, length, name
       index_file.py flip FILE OFFSET  changes one byte
"""

import io
import pathlib
import struct
import subprocess
import sys
from decimal import Decimal

HEAD = struct.Struct("<II4sIQIII")
EARLIEST = -(2**63) * 1000


class Page(io.BytesIO):
    def number(self):
        number = shift = 0
        while (byte := self.read(1)[0]) > 127:
            number, shift = number | (byte & 127) << shift, shift + 7
        return number | byte << shift

    def bytes(self):
        return self.read(self.number())

    def has_more(self):
        return self.tell() < len(self.getvalue())

    def window(self):
        if not self.number():
            return None
        start = EARLIEST + self.number()
        return start, start + self.number()

    def reach(self):
        return self.number(), self.window(), self.number()

    def set(self):
        numbers = [-1]
        while distance := self.number():
            numbers.append(numbers[-1] + distance)
        return numbers[1:]

    def naming(self):
        return self.bytes().decode(), self.bytes(), self.number()


def body_at(offset):
    return data[offset + HEAD.size :][: HEAD.unpack_from(data, offset)[3]]


def unpacked(offset, known={}):
    if offset not in known:
        known[offset] = subprocess.run(["zstd", "-dc"], input=body_at(offset), stdout=-1, check=True).stdout
    return known[offset]


def page_at(first, place):
    frame = Page(unpacked(first + (place - 1) // 4096))
    frame.seek((place - 1) % 4096)
    return Page(frame.bytes())


def frames():
    offset = 0
    while offset < len(data):
        magic, _, tag, size, _, lines, _, _ = HEAD.unpack_from(data, offset)
        assert magic == 0x184D2A5E and tag[:3] == b"evx"
        yield tag[3:].decode(), offset, HEAD.size + size, lines
        offset += HEAD.size + size


def names_at(first, place):
    contents, names = page_at(first, place), []
    while contents.has_more():
        count, page = contents.number(), page_at(first, contents.number())
        names += [page.bytes().decode() for _ in range(count)]
    return names


def check_entry(page, tracks, names):
    kind, (start, end), longest = page.reach()
    offset, size, count, _ = (page.number() for _ in range(4))
    own_tracks, own_names = [tracks[i] for i in page.set()], [names[i] for i in page.set()]
    if kind == 7:
        return None
    lines = [line.split("\t") for line in unpacked(offset).decode().splitlines()]
    assert len(lines) == count
    for letter, time, length, process, track, name, *_ in lines if kind else []:
        time, length = Decimal(time) * 1000, Decimal(length.replace("-", "0")) * 1000
        assert letter in ["", "X", "X", "I", "I", "bne", "stf", "", "C"][kind]
        assert start <= time and time + length <= end and length <= longest
        assert not own_tracks or (process, track) in own_tracks
        assert not own_names or letter == "e" or name in own_names
    return "T", offset, size, count


def check():
    root = page_at(pages, directory)
    events, _, _, track_page, names = root.number(), root.window(), root.number(), root.number(), root.number()
    track_page, names, tracks, listed = page_at(pages, track_page), names_at(pages, names), [], set()
    while track_page.has_more():
        tracks.append((track_page.bytes().decode() or "-", track_page.bytes().decode() or "-"))
        track_page.number()
    while root.has_more():
        _, page = root.reach(), page_at(pages, root.number())
        while page.has_more():
            listed.add(check_entry(page, tracks, names))
    text = [frame for frame in frames() if frame[0] == "T"]
    assert listed - {None} == set(text) and sum(frame[3] for frame in text) == line_count
    assert events == sum(line[0] not in b"#PTM" for frame in text for line in unpacked(frame[1]).splitlines())
    assert (version, file_size) == (1, len(data))


def leaves_under(place):
    page = page_at(picture_pages, place)
    end, unit = EARLIEST + page.number(), page.number()
    children = [(page.number(), page.number())[1] for _ in range(page.number())]
    for child in children:
        yield from leaves_under(child)
    times = Page(page.bytes())
    while not children and times.has_more():
        start = end + times.number() * unit
        end = start + times.number() * unit
        yield start, end - start, page.number() // 8


def print_bars():
    root = page_at(picture_pages, picture)
    names = names_at(picture_pages, root.number())
    processes = [root.naming()[0] for _ in range(root.number())]
    for _ in range(root.number()):
        process, _, (track, _, _), rows = processes[root.number()], root.number(), root.naming(), Page(root.bytes())
        if rows.has_more():
            _, _, count = root.number(), root.number(), root.number() // 4
            [root.number() for _ in range(3 if count > 1 else 1)]
        depth = 0
        while rows.has_more():
            place, is_top = divmod(rows.number(), 2)
            depth = 0 if is_top else depth + 1
            for start, length, name in leaves_under(place):
                print(process, track, depth, Decimal(start) / 1000, Decimal(length) / 1000, names[name], sep="\t")


path = pathlib.Path(sys.argv[2])
data = path.read_bytes()
version, file_size, line_count, pages, picture_pages, directory, picture = struct.unpack("<7Q", data[-56:])
if sys.argv[1] == "frames":
    print(*(" ".join(map(str, frame)) for frame in frames()), sep="\n")
elif sys.argv[1] == "flip":
    at = int(sys.argv[3])
    path.write_bytes(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])
else:
    {"check": check, "bars": print_bars}[sys.argv[1]]()
