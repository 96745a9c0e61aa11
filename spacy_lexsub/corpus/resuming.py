"""Tells whether interrupted work is the same as the work now asked for."""

import hashlib
import json
from typing import Any


def fingerprint(settings: Any) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True, default=repr).encode()).hexdigest()
