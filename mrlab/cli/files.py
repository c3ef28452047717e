"""`mrlab pack` and `mrlab unpack`."""

from typing import Any

from mrlab import packing


def pack(folder: str, file: str, **options: Any) -> None:
    print(f"Packed {_files(packing.pack(folder, file, **options))} into {file}")


def unpack(file: str, folder: str) -> None:
    print(f"Unpacked {_files(packing.unpack(file, folder))} into {folder}")


def _files(count: int) -> str:
    return f"{count} file{'s' * (count != 1)}"
