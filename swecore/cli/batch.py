"""`swecore batch`."""


def batch() -> None:
    raise NotImplementedError
