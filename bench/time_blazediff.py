"""Times blazediff: time_blazediff.py DIR THRESHOLD ANTIALIAS COMPRESSION

Prints the least seconds of five runs, the bytes of its images, and each pair's count.
"""
import sys
import tempfile
import time
from pathlib import Path

import blazediff

folder = Path(sys.argv[1])
options = dict(threshold=float(sys.argv[2]), antialiasing=sys.argv[3] == "1", compression=int(sys.argv[4]))
names = sorted(path.name for path in (folder / "control").iterdir())


def run(out: str) -> tuple[float, list[int]]:
    pairs = [(f"{folder}/control/{name}", f"{folder}/test/{name}", f"{out}/{name}") for name in names]
    start = time.perf_counter()
    counts = [blazediff.compare(*paths, **options).diff_count or 0 for paths in pairs]
    return time.perf_counter() - start, counts


with tempfile.TemporaryDirectory() as out:
    seconds, counts = min(run(out) for _ in range(5))
    print(seconds, sum(path.stat().st_size for path in Path(out).iterdir()), *counts)
