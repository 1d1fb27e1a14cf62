"""Named tuples as JSON and back, by their type annotations. What does not fit is a ValueError."""

from __future__ import annotations

import re
import sys
from enum import Enum
from typing import Any, TypeVar

_Kind = TypeVar("_Kind")
_PLAIN = {"str": (str,), "int": (int,), "float": (int, float), "bool": (bool,), "dict": (dict,)}
_ANNOTATION = re.compile(r"(\w+)(?:\[(.+)\])?( \| None)?")


def dump(value: Any) -> Any:
    """A named tuple becomes an object, so that a later release can add a member."""
    if hasattr(value, "_asdict"):
        return {name: dump(member) for name, member in value._asdict().items()}
    return [dump(item) for item in value] if isinstance(value, (list, tuple)) else value


def load(kind: type[_Kind], value: Any) -> _Kind:
    """An unknown member is ignored, and a missing member gets its default."""
    if issubclass(kind, Enum):
        return kind(value)
    fields, names = kind.__annotations__, vars(sys.modules[kind.__module__])
    try:
        given = {name: value[name] for name in fields if name in dict(value)}
        return kind(**{n: _load(fields[n].__forward_arg__, given[n], names) for n in given})
    except TypeError as error:
        raise ValueError(error) from None


def _load(annotation: str, value: Any, names: dict[str, Any]) -> Any:
    """By the annotation's text, because Python 3.9 cannot evaluate `X | None`."""
    found = _ANNOTATION.fullmatch(annotation)
    assert found, annotation
    name, inner, is_optional = found.groups()
    if value is None and is_optional:
        return None
    if name == "Sequence" and isinstance(value, (list, tuple)):
        return tuple(_load(inner, item, names) for item in value)
    if type(value) in _PLAIN.get(name, ()):
        return value
    if name == "Sequence" or name in _PLAIN:
        raise ValueError(f"{type(value).__name__} is no {annotation}")
    return load(names[name], value)
