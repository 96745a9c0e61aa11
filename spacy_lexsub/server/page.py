"""The playground: one page that holds all that it needs."""

import base64
import hashlib
import html
import json
from pathlib import Path
from string import Template

from ..viewer.assets import style_and_script
from .schemas import Health

_PLAYGROUND = Path(__file__).with_name("playground")


def playground(health: Health) -> tuple[str, dict[str, str]]:
    """The page, and headers under which a browser runs and loads nothing else."""
    style, script = style_and_script(_PLAYGROUND)
    page = Template(_PLAYGROUND.with_suffix(".html").read_text("utf-8")).substitute(
        style=style,
        script=script,
        preset=html.escape(health.preset),
        language=html.escape(health.language),
        unsure_below=json.dumps(health.unsure_below),
    )
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
    )
    return page, {"Content-Security-Policy": policy}


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
