"""Hashes of the installed source and its libraries, so that results follow their changes."""

from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from crowdvoice.core.hashing import hash_files, hash_values
from crowdvoice.models.interface import Capability

SHARED_MODEL_CODE = [
    *("models/encoders", "models/nlp", "models/training"),
    *(f"models/{name}.py" for name in ("interface", "model", "persistence", "state")),
]
# For each source, the libraries whose version can change what it makes.
LIBRARIES = {
    "crowdvoice/core/language.py": ["py3langid"],
    "crowdvoice/core/masking.py": ["phonenumberslite", "python-stdnum"],
    "crowdvoice/core/text.py": ["rjieba", "sentencex", "textblob"],
    "crowdvoice/report/site.py": ["babel", "plotly", "xlsxwriter"],
    "models/encoders": [
        *("ctranslate2", "gensim", "numpy", "scikit-learn", "scipy"),
        *("tokenizers", "torch", "transformers"),
    ],
    "models/nlp": ["nltk", "pystemmer", "vadersentiment"],
    "models/digest": ["senticnet"],
    "tasks/validation": ["great-expectations"],
}


def capability_code(capability: Capability) -> list[str]:
    return [*SHARED_MODEL_CODE, *(f"models/{name}" for name in (capability.name, *capability.uses))]


@cache
def code_hash(*sources: str) -> str:
    """Hash source files and folders, named by their paths in the checkout."""
    paths: list[Path] = []
    for source in sources:
        folder, _, inner = source.partition("/")
        package = folder if folder == "crowdvoice" else f"crowdvoice.{folder}"
        path = Path(str(files(package))) / inner
        found = sorted(path.rglob("*")) if path.is_dir() else [path]
        paths += [each for each in found if each.is_file() and "__pycache__" not in each.parts]
    used = (x for user, own in LIBRARIES.items() if user.startswith(sources) for x in own)
    # A build such as "+cpu" does not count, since a GPU's worker shares the workspace.
    return hash_values(hash_files(paths), [version(name).partition("+")[0] for name in used])
