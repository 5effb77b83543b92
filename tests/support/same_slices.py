"""Exit 0 if two Chrome JSON traces hold the same X events, in any order.

Usage: same_slices.py EXPECTED ACTUAL TOLERANCE_NS KEY...
Start and duration may differ by the tolerance; each KEY of an event must be equal.
"""

import decimal
import gzip
import json
import sys

Slice = tuple[str, decimal.Decimal, decimal.Decimal]


def load(path: str, keys: list[str]) -> list[Slice]:
    with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
        events = json.load(file, parse_float=decimal.Decimal)["traceEvents"]
    return sorted(
        (json.dumps([e.get(key) or None for key in keys], sort_keys=True), e["ts"], e["dur"])
        for e in events
        if e.get("ph") == "X"
    )


def main() -> int:
    expected, actual = (load(path, sys.argv[4:]) for path in sys.argv[1:3])
    tolerance = decimal.Decimal(sys.argv[3]) / 1000
    for want, got in zip(expected, actual):
        if want[0] != got[0] or max(abs(want[1] - got[1]), abs(want[2] - got[2])) > tolerance:
            print(f"expected {want}, got {got}")
            return 1
    if len(expected) != len(actual) or not expected:
        print(f"expected {len(expected)} slices, got {len(actual)}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
