"""Finds the packages under each folder of pyproject.toml's `package-dir`.

setuptools' own discovery cannot give a folder another import name.
"""

import tomllib
from pathlib import Path

from setuptools import find_packages, setup

folders = tomllib.loads(Path("pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
inner = [f"{name}.{found}" for name, folder in folders.items() for found in find_packages(folder)]
setup(packages=[*folders, *inner])
