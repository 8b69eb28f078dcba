"""The ShearScope window. It computes nothing: all numbers come from `swecore`."""
