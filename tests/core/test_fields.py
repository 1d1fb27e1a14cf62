from typing import ClassVar

import pytest

from claude_status.core.fields import Fields, Frozen, asdict, field, replace


class Box(Fields):
    kinds: ClassVar[tuple] = ()
    name: str
    items: list = field(default_factory=list)


class Crate(Box):
    weight: int = 1


class Point(Frozen):
    x: int = 0


class Spot(Point):
    pass


def test_fields_are_inherited_in_order_and_a_made_default_is_not_shared():
    assert asdict(Crate("a", weight=2)) == {"name": "a", "items": [], "weight": 2}
    assert Box("a").items is not Box("a").items
    assert Box("a") != Box("a")


@pytest.mark.parametrize(
    ("values", "named"),
    [((), {}), (("a", [], 3), {}), (("a",), {"name": "b"}), (("a",), {"kinds": ()})],
)
def test_a_missing_extra_or_repeated_value_is_refused(values, named):
    with pytest.raises(TypeError):
        Box(*values, **named)


def test_a_frozen_object_is_its_class_and_its_values():
    assert {replace(Point(), x=1)} == {Point(1)}
    assert Point() not in (Point(1), Spot())
    with pytest.raises(AttributeError):
        Point().x = 1
