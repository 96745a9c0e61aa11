"""Lexical substitution for spaCy. Only these four names are public; see docs/api.md."""

from .edits import replace
from .extensions import install_extensions as _install_extensions
from .render import render
from .types import Edit, Substitute

__all__ = ["Edit", "Substitute", "render", "replace"]

_install_extensions()
