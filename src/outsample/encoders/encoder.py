"""What a study records of an encoder."""

from dataclasses import dataclass
from pathlib import PurePath

from outsample.storage.values import storable

PICTURES, TEXT = "pictures", "text"
DEFAULTS = {PICTURES: "facebook/dinov2-small", TEXT: "sentence-transformers/all-MiniLM-L6-v2"}


@storable("encoder")
@dataclass(frozen=True)
class Encoder:
    """The digest says which encoder it is. The name and the revision only say where to get it."""

    name: str  # on the hub, or a folder's full path
    revision: str  # the hub's commit; empty for a folder
    digest: str  # SHA-256 over the weights and every file that says how to run them
    reads: str  # PICTURES or TEXT
    width: int = 0  # the numbers that it gives, once it has given some

    @property
    def title(self) -> str:
        """For a page that is sent on, which should not show where a folder lies."""
        return str(self) if self.revision else PurePath(self.name).name

    def __str__(self) -> str:
        return f"{self.name}@{self.revision[:12]}" if self.revision else self.name
