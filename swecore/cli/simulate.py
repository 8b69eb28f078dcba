"""`swecore simulate`."""


def simulate() -> None:
    raise NotImplementedError
