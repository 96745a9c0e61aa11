"""Lexical substitution for spaCy. Only these five names are public; see docs/api.md."""

from .augmentation.function import augment
from .editing.replace import replace
from .pipeline.extensions import install_extensions as _install_extensions
from .types import Edit, Substitute
from .viewer.render import render

__all__ = ["Edit", "Substitute", "augment", "render", "replace"]

_install_extensions()
