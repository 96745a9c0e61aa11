from tests.browser import reader  # noqa: F401
