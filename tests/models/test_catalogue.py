"""Every command reads the settings, and so imports the capabilities and their listed methods."""

import subprocess
import sys

import pytest

SCRIPT = """
import sys
from crowdvoice.models.catalogue import CAPABILITIES
assert "scipy" not in sys.modules
for capability in CAPABILITIES.values():
    for method in capability.Settings().methods:
        capability.method_class(method)
assert not {"torch", "sklearn", "nltk", "transformers"} & set(sys.modules)
"""


@pytest.mark.slow
def test_reading_the_default_settings_imports_no_slow_library():
    subprocess.run([sys.executable, "-P", "-c", SCRIPT], check=True)
