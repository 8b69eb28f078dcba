"""`swecore settings`."""


def settings() -> None:
    raise NotImplementedError
