"""Data as scripts, since a page that was opened from disk may load a script and nothing else."""

from pathlib import Path

import orjson


def write_script(path: Path, head: str, content: object) -> None:
    with path.open("wb") as file:
        file.writelines([f"{head} ".encode(), dumped(content), b";\n"])


def dumped(content: object) -> bytes:
    return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
