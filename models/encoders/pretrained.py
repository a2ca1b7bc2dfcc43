"""Which pretrained weights an encoder reads, and where to find them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from crowdvoice.core.errors import UserError
from crowdvoice.core.hashing import hash_files
from crowdvoice.models.encoders.hub import download
from crowdvoice.models.faults import machine_fault, summary

# Counted from the top. Together they tell polarity better than the last layer does alone.
LAYERS = (-5, -3, -1)
FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
NO_DOWNLOAD = (
    "To work with no download, use `--encoder word2vec`, or `encoder: word2vec` in params.yaml."
)


class ChangedFolderError(UserError):
    """A model's pretrained weights were in a folder that has since moved or changed."""


@dataclass(frozen=True)
class Checkpoint:
    """A Hugging Face repository at a commit, or a folder with the hash of its files.

    Attributes:
        prefix: what the model was trained to see before each text.
    """

    name: str
    revision: str
    prefix: str = ""

    @classmethod
    def in_folder(cls, folder: Path) -> "Checkpoint":
        if missing := [name for name in FILES if not (folder / name).is_file()]:
            raise UserError(
                f"The encoder {folder} has no {missing[0]}. Name auto, best, fast, word2vec, or "
                f"a folder with {', '.join(FILES)}."
            )
        return cls(str(folder.resolve()), hash_files(folder / name for name in FILES))

    def folder(self, cure: str = NO_DOWNLOAD) -> Path:
        """Downloads a repository's files on first use. `cure` says how to do without that."""
        if not (folder := Path(self.name)).is_absolute():
            return download(self.name, self.revision, FILES, cure)
        is_there = all((folder / name).is_file() for name in FILES)
        if not is_there or self != Checkpoint.in_folder(folder):
            raise ChangedFolderError(
                f"The encoder in {folder} is not the one that this model was trained with. "
                "Put that one back, or train again with `crowdvoice run --retrain`."
            )
        return folder

    @contextmanager
    def loading(self, cure: str = NO_DOWNLOAD) -> Iterator[Path]:
        """Its folder. Files that the block cannot load are no fault of the method that asked."""
        folder = self.folder(cure)
        try:
            yield folder
        except Exception as error:
            # transformers raises an OSError of its own, with no number, for a damaged file.
            is_damaged = isinstance(error, OSError) and error.errno is None
            if machine_fault(error) and not is_damaged:
                raise
            raise UserError(
                f"The model in {folder} cannot be loaded ({summary(error)}). Put a whole copy "
                "there, or name another model."
            ) from None


MULTILINGUAL = Checkpoint(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
PINNED = {
    "en": Checkpoint(
        "intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52", prefix="query: "
    ),
    "zh": MULTILINGUAL,
}
