"""Time the kernels against their peers, on one core."""

from threadpoolctl import threadpool_limits

from swecore.support import progress
from tests.benchmarks.peers import (
    beamforming,
    correlation_map,
    elastogram,
    published_filters,
    tracking,
)
from tests.benchmarks.peers.comparison import HEADER, row

if __name__ == "__main__":
    print(HEADER)
    with threadpool_limits(1), progress.using_threads(1):
        for module in (beamforming, tracking, correlation_map, elastogram, published_filters):
            for comparison in module.comparisons():
                print(row(comparison))
