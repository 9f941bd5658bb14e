"""Counting how often rows have been scored: each look makes them a little less unseen."""

import json
from pathlib import Path

from outsample.data.writing import atomic_file
from outsample.errors import InputError
from outsample.storage.folder import LOOKS


def read_looks(folder: Path) -> dict[str, int]:
    path = folder / LOOKS
    try:
        return {key: int(count) for key, count in json.loads(path.read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError):
        raise InputError(
            f"{path} is damaged.", "Restore it, or delete it to count from zero."
        ) from None


def write_looks(folder: Path, looks: dict[str, int]) -> None:
    with atomic_file(folder / LOOKS) as file:
        file.write(json.dumps(looks).encode())
