"""Strict JSON, which has no NaN or infinity: they are written null, "Infinity" and "-Infinity"."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

NOT_FINITE = {None: math.nan, "Infinity": math.inf, "-Infinity": -math.inf}


def plain(value: Any) -> Any:
    """`value` as dicts, lists, text, truth values and finite numbers."""
    if isinstance(value, np.ndarray | np.generic):
        finite = value.dtype.kind != "f" or np.isfinite(value).all()
        return value.tolist() if finite else plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value


def to_text(content: Any, escaped: bool = False, indent: str = "") -> str:
    """`plain` content, indented, with each list of single values on one line. `escaped` keeps it to ASCII."""
    inner = indent + "  "
    if isinstance(content, dict) and content:
        lines = [f"{to_text(key, escaped)}: {to_text(item, escaped, inner)}" for key, item in content.items()]
    elif isinstance(content, list) and content and isinstance(content[0], dict | list):
        lines = [to_text(item, escaped, inner) for item in content]
    else:
        return json.dumps(content, ensure_ascii=escaped, allow_nan=False)
    opening, closing = "{}" if isinstance(content, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"
