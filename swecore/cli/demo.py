"""`swecore demo`."""


def demo() -> None:
    raise NotImplementedError
