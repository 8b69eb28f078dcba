"""Print the time from each file named on standard input to its default map, in any release."""

import sys
import time

from swecore.io.inputs import Input
from swecore.pipeline import Pipeline
from swecore.settings import Settings

for line in sys.stdin:
    start = time.perf_counter()
    Pipeline().result(Input(path=line.strip()), Settings())
    print(time.perf_counter() - start, flush=True)
