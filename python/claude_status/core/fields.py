"""Classes whose annotated names are their fields, as with `dataclasses`.

That module would cost the tracker 2 MB: it loads `inspect` and `ast`, and compiles up to six
methods for each class. Here all classes share one of each.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeVar

if sys.version_info >= (3, 11):
    from typing import dataclass_transform as dataclass_transform
else:

    def dataclass_transform(**_: object) -> Callable[[Any], Any]:
        return lambda kind: kind


_Value = TypeVar("_Value")
_Kind = TypeVar("_Kind", bound="_Base")
_REQUIRED = object()


class _Factory(NamedTuple):
    make: Callable[[], object]


def field(*, default_factory: Callable[[], _Value]) -> _Value:
    """A default that is made anew for each object."""
    return _Factory(default_factory)  # type: ignore[return-value]


class _Base:
    _fields: ClassVar[dict[str, Any]] = {}  # each with its default

    def __init_subclass__(cls) -> None:
        annotations = getattr(cls, "__annotations__", {})
        own = [name for name in annotations if "ClassVar" not in str(annotations[name])]
        cls._fields = {**cls._fields, **{name: getattr(cls, name, _REQUIRED) for name in own}}

    def __init__(self, *values: Any, **named: Any) -> None:
        given = dict(zip(self._fields, values), **named)
        if len(given) < len(values) + len(named) or not given.keys() <= self._fields.keys():
            raise TypeError(f"{type(self).__name__} has just the fields {list(self._fields)}")
        for name, default in self._fields.items():
            value = given.get(name, default)
            if value is _REQUIRED:
                raise TypeError(f"{type(self).__name__} needs its {name}")
            object.__setattr__(self, name, value.make() if type(value) is _Factory else value)
        self.__post_init__()

    def __post_init__(self) -> None:
        """For a subclass to set what is no field."""

    def __repr__(self) -> str:
        members = ", ".join(f"{name}={value!r}" for name, value in asdict(self).items())
        return f"{type(self).__name__}({members})"


@dataclass_transform(field_specifiers=(field,), eq_default=False)
class Fields(_Base):
    """Takes its fields in order or by name. An object equals only itself."""


@dataclass_transform(field_specifiers=(field,), frozen_default=True)
class Frozen(_Base):
    """Never changes, and equals any other of its class that has the same values."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} cannot change")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))


def asdict(value: _Base) -> dict[str, Any]:
    """The fields by name. Their values are not copied."""
    return {name: getattr(value, name) for name in value._fields}


def replace(value: _Kind, /, **changes: Any) -> _Kind:
    """A copy with other values. It skips `__init__`, since the machine makes several per event."""
    if not changes.keys() <= value._fields.keys():
        raise TypeError(f"{type(value).__name__} has just the fields {list(value._fields)}")
    copy = object.__new__(type(value))
    vars(copy).update(asdict(value), **changes)
    return copy
