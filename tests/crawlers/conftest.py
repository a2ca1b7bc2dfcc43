from contextlib import ExitStack

import pytest

from tests.crawlers.loopback import fake_site


@pytest.fixture
def serve_routes():
    with ExitStack() as stack:
        yield lambda routes: stack.enter_context(fake_site(routes))
