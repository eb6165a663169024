import json
from collections import OrderedDict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import IntEnum
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pytest
from pydantic import BaseModel, ConfigDict, Field, RootModel, field_validator

from boundary_gate import LimitError, SettingError
from boundary_gate.gate.structured import restore, write


class Line(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")
    cost: Decimal = Field(alias="Cost of sales")
    day: date = date(2024, 1, 31)


class Capped(BaseModel):
    cost: int = Field(ge=700)


class Doubled(BaseModel):
    cost: int

    @field_validator("cost")
    @classmethod
    def double(cls, value):
        return value * 2


@dataclass(frozen=True)
class Plain:
    cost: float


class Pair(NamedTuple):
    cost: int
    note: str


class Level(IntEnum):
    HIGH = 712


def fixed(value, new="631"):
    return restore(value, write(value).text.replace("712", new))


@pytest.mark.parametrize(
    "make",
    [
        lambda n: {"cost": n, "ok": True, "none": None, "empty": {}, 1: [], "1": float("inf")},
        lambda n: [{"a": (float(n), f'said "{n}"\n')}, Decimal(n), {n}],
        lambda n: OrderedDict(cost=np.int64(n), rate=np.float32(0.1)),
        lambda n: MappingProxyType({"cost": n}),
        lambda n: Line.model_validate({"Cost of sales": n, "extra": [n]}),
        lambda n: RootModel[list[int]]([n]),
        lambda n: [Plain(float(n)), Pair(n, "x")],
    ],
)
def test_a_correction_keeps_every_type_and_leaves_the_original_alone(make):
    value = make(712)
    json.loads(write(value).text)
    assert repr(fixed(value)) == repr(make(631))
    assert repr(value) == repr(make(712))


@pytest.mark.parametrize(("value", "new"), [({"n": 712}, "63.1"), (Capped(cost=712), "631"), ([Level.HIGH], "631")])
def test_a_value_that_the_type_cannot_hold_is_left_out(value, new):
    assert fixed(value, new) is value


def test_validators_do_not_transform_a_correction():
    assert fixed(Doubled(cost=356)).cost == 631


def test_the_text_has_the_names_and_digits_that_the_author_gave():
    value = [Line.model_validate({"Cost of sales": "71.20"}), 63100000000.0, 8.0, 1e-7]
    assert " ".join(write(value).text.split()) == (
        '[ { "Cost of sales": 71.20, "day": "2024-01-31" }, 63100000000, 8.0, 0.0000001 ]'
    )


def test_a_part_with_no_text_form_is_reported():
    assert "ndarray at $.rows[0]" in write({"rows": [np.array([1, 2])]}).unread[0]


@pytest.mark.parametrize("value", [b"5%", iter(["5%"]), object()])
def test_a_value_with_no_text_form_is_refused(value):
    with pytest.raises(SettingError, match="cannot check a value of type"):
        write(value)


def test_a_value_that_contains_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(LimitError, match="contains itself"):
        write(loop)
