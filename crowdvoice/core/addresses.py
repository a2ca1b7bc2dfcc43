"""Addresses of files and databases. Their secrets come from the environment, and stay unseen."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from crowdvoice.core.errors import CrowdvoiceError, TransientError, UserError
from crowdvoice.core.messages import without_credentials

VARIABLE = re.compile(r"\$\{(\w+)\}")
SECRET_PARAMETER = re.compile(r"(?i)[?&;]([\w-]*(?:pass|pwd|secret|token|sig|key)[\w-]*)=([^&;]*)")
# By a scheme's start, the extra that has its driver.
EXTRAS = {"s3": "s3", "postgres": "postgres", "mysql": "mysql", "mariadb": "mysql"}
DATABASES = ("sqlite", "postgres", "mysql", "mariadb", "mssql", "oracle", "duckdb", "snowflake")


def is_address(text: object) -> bool:
    return isinstance(text, str) and bool(
        re.match(r"[\w+:.-]{2,}://", text) or VARIABLE.fullmatch(text)
    )


def is_database(address: str) -> bool:
    """Any scheme that fsspec does not know is left to SQLAlchemy."""
    from fsspec import available_protocols

    scheme = expanded(address).partition(":")[0].lower()
    return scheme.startswith(DATABASES) or scheme not in available_protocols()


def expanded(address: str) -> str:
    """With each `${NAME}` replaced by that variable's value, escaped if it is a password."""
    if unset := [name for name in VARIABLE.findall(address) if name not in os.environ]:
        raise UserError(f"The address {shown(address)} needs the environment variable {unset[0]}.")

    def value(found: re.Match[str]) -> str:
        is_before_the_host = "://" in address[: found.start()] and "@" in address[found.end() :]
        return quote(os.environ[found[1]], safe="") if is_before_the_host else os.environ[found[1]]

    return VARIABLE.sub(value, address)


def shown(address: str) -> str:
    """Without a user, a password or a query."""
    # A database's password may hold a slash. Digits before a slash are a port.
    return re.sub(r"(?<=://)(?:[^/]*|[^/:@]*:(?!\d+/)[^@]*)@", "", address).partition("?")[0]


def secrets_in(address: str) -> list[str]:
    passwords = re.findall(r"://[^/:@]*:(.+)@", address)
    return [x for x in (*passwords, *(y for _, y in SECRET_PARAMETER.findall(address))) if x]


def refuse_written_secrets(address: str) -> str:
    """For a setting, since params.yaml is in git."""
    if any(not VARIABLE.fullmatch(each) for each in secrets_in(address)):
        raise ValueError(
            "an address holds a password or a key, and params.yaml is kept in git. Write ${NAME} "
            "in its place, and set that variable in the environment."
        )
    return address


def remote_path(address: str) -> Path:
    """It acts as a path does, and remembers no listing. Use it while `reaching` its address."""
    from upath import UPath

    whole = expanded(address)
    settings: dict[str, Any] = (
        {"use_listings_cache": False} if urlsplit(whole).scheme.startswith("s3") else {}
    )
    path: Path = UPath(whole, **settings)
    return path


@contextmanager
def reaching(address: str) -> Iterator[None]:
    """Whatever a driver raises in the block becomes one message, which holds no secret."""
    whole = expanded(address)
    try:
        yield
    except CrowdvoiceError as error:
        raise type(error)(_scrubbed(str(error), address, whole)) from None
    except ImportError as error:
        raise UserError(
            f"{shown(address)} needs a driver. {missing_driver(whole, error)}"
        ) from None
    # The drivers' errors have no other common class. SQLAlchemy's own would quote the rows too.
    except Exception as error:
        cause = getattr(error, "orig", None) or error
        why = _scrubbed(" ".join(str(cause).split()) or type(cause).__name__, address, whole)
        raise TransientError(f"Could not use {shown(address)}: {why[:400]}") from None


def missing_driver(address: str, error: Exception) -> str:
    extras = [extra for start, extra in EXTRAS.items() if address.lower().startswith(start)]
    cure = f"Install the extra that has it: pip install 'crowdvoice[{extras[0]}]'" if extras else ""
    return cure or f"Install it ({error})."


def _scrubbed(text: str, address: str, whole: str) -> str:
    text = text.replace(whole, shown(address))
    for secret in secrets_in(whole):
        text = text.replace(secret, "***").replace(unquote(secret), "***")
    return without_credentials(text)
