"""What every section of a rig file is made from."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Size = Annotated[float, Field(gt=0, le=500)]
Coordinates = Annotated[
    list[Annotated[float, Field(ge=-1000, le=1000)]], Field(min_length=3, max_length=3)
]


class Table(BaseModel):
    """The base of every section. It is immutable, and refuses unknown keys and wrong types."""

    # Strict, so that the text "1,5" or `true` can never be taken for a number.
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, str_strip_whitespace=True
    )


def tidy(value: object) -> object:
    """Trims a text and puts it in lower case, before it is matched with a fixed list of words."""
    return value.strip().lower() if isinstance(value, str) else value
