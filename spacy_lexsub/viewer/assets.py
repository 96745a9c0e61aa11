"""The styles and scripts of a page, which carries them inline."""

from functools import cache
from pathlib import Path

_SHARED = Path(__file__).with_name("menu")


@cache
def style_and_script(page: Path) -> tuple[str, str]:
    """The menu's, followed by those in the page's own .css and .js files."""
    style, script = (
        "".join(path.with_suffix(suffix).read_text("utf-8") for path in (_SHARED, page))
        for suffix in (".css", ".js")
    )
    # A notebook runs the script once for each view, and must not see its names.
    return style, f'(() => {{\n"use strict";\n{script}}})();'
