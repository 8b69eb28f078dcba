"""`swecore validate`."""


def validate() -> None:
    raise NotImplementedError
