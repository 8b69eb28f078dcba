"""From maps to numbers: ROIs, statistics, tissue classes and lesion size."""
