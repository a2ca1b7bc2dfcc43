"""Downloads a model's files from the Hugging Face Hub, into its client's cache."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from logging import ERROR
from pathlib import Path

from safetensors import SafetensorError, safe_open

from crowdvoice.core.errors import TransientError
from crowdvoice.core.messages import without_credentials
from crowdvoice.models.faults import causes, summary


class DownloadError(TransientError):
    """That is no fault of the method that needs the model, so no other method may win by it."""


def download(repository: str, revision: str, names: Iterable[str], cure: str) -> Path:
    """The folder that has the files. With all of them whole in the cache, it uses no network."""
    with downloading(repository, cure):
        paths = [_whole_file(repository, revision, name) for name in names]
    return paths[0].parent


@contextmanager
def downloading(repository: str, cure: str) -> Iterator[None]:
    """Whatever the hub's client raises or logs in the block becomes one message."""
    from huggingface_hub import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity(ERROR)
    try:
        yield
    # The client's errors, its HTTP library's and its Xet transport's have no other common class.
    except Exception as error:
        why = without_credentials(summary([*causes(error)][-1]))
        raise DownloadError(
            f"Could not download the model {repository} ({why}). Check the connection and try "
            f"again with `crowdvoice fetch models`. {cure}"
        ) from None
    finally:
        logging.set_verbosity(verbosity)


def _whole_file(repository: str, revision: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    # The client trusts a cached file, though a power cut or a stopped copy may have cut it short.
    for is_again in (False, True):
        path = Path(hf_hub_download(repository, name, revision=revision, force_download=is_again))
        if _is_whole(path):
            return path
        # Even when forced, the client keeps a link to the bad copy.
        path.unlink(missing_ok=True)
    raise OSError(f"its {name} arrived damaged")


def _is_whole(path: Path) -> bool:
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        else:
            safe_open(path, "numpy")
    except (ValueError, SafetensorError):
        return False
    return True
