"""The settings, checked in one place for the factory, the commands, loading and single calls."""

import re
import reprlib
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..types import MOST_SUBSTITUTES

# A field's description is the advice in its error.
Count = Annotated[
    int,
    Field(ge=1, le=MOST_SUBSTITUTES, description=f"a whole number from 1 to {MOST_SUBSTITUTES:,}"),
]
Words = Annotated[
    list[str] | tuple[str, ...], Field(description='a list of words, such as ["big"]')
]


class Checked(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False)
    # What its errors call a value.
    kind: ClassVar[str] = "setting"

    @classmethod
    def of(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """Raises a ValueError that names the value and what it should be."""
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            problem = error.errors()[0]
        name = str(problem["loc"][0])
        if name not in cls.model_fields:
            known = ", ".join(cls.model_fields)
            raise ValueError(f"There is no {cls.kind} {prefix}{name}. Use {known}.")
        advice = cls.model_fields[name].description
        advice = advice or "one of " + ", ".join(re.findall("'(.*?)'", problem["msg"]))
        found = reprlib.repr(values[name]) if name in values else "missing"
        raise ValueError(f"The {cls.kind} {prefix}{name} is {found}. Use {advice}.")


class ModelSettings(Checked):
    name: str | None = Field(
        None, pattern=r"\S", description="a hub name or a folder, or null for the preset's"
    )
    revision: str | None = Field(None, description="a revision on the hub, or null")
    device: str | None = Field(
        None, pattern=r"^(cpu|cuda|mps)(:\d+)?$", description="cpu, cuda, cuda:N or mps, or null"
    )
    dtype: Literal["float32", "float16", "bfloat16", "int8"] | None = None


class MethodSettings(Checked):
    """Overrides of a preset's method. The defaults are the paper's."""

    proposer: Literal["dropout", "keep", "mask", "wordnet"] = "dropout"
    dropout: float = Field(0.3, ge=0, le=1, description="a share from 0 to 1")
    n_candidates: Count = 50
    rank_by: Literal["combined", "proposal", "validation", "word_similarity", "fitted"] = "combined"
    alpha: float = Field(0.01, ge=0, description="a number of at least 0")
    neighbours: int | None = Field(None, ge=0, description="a number of words, or null for exact")
    depth: int | None = Field(None, ge=0, description="a number of layers, or null for all")


class Request(Checked):
    """The settings that one call of `suggest` may override."""

    top_k: Count = 10
    min_score: float | None = Field(default=None, description="a number, or null")
    exclude: Words = ()
    level: Literal["simpler", "harder"] | None = Field(
        default=None, description='"simpler" or "harder", or null for any word'
    )


class Settings(Request):
    preset: Literal["paper", "fast", "default", "accurate", "instant"] = "default"
    targets: Literal["content", "all", "none", "spans"] | Callable = Field(
        "content", description="one of content, all, none, spans, or a registered function"
    )
    allow_offensive: bool = Field(False, description="true or false")
    spelling: str = Field("auto", description='"auto", or the name of a spelling')
    seed: int = Field(0, description="a whole number")
    method: Mapping[str, Any] = Field({}, description='a dict, such as {"n_candidates": 20}')
    ranker: str | None = Field(None, description="the path of a file, or null")
    verify: bool | None = Field(None, description="true or false, or null for the preset's choice")

    def changed(self, **changes: Any) -> "Settings":
        return Settings.of(dict(self) | changes)

    def request(self, **overrides: Any) -> Request:
        """These settings for one call, with those overrides that are not None."""
        own = {name: getattr(self, name) for name in Request.model_fields}
        return Request.of(own | {name: v for name, v in overrides.items() if v is not None})
