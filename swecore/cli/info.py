"""`swecore info`."""


def info() -> None:
    raise NotImplementedError
