"""What the routes take and give."""

from typing import Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from ..pipeline.config import Request
from ..types import LONGEST_TARGET, Edit, Substitute

LARGEST_BODY = 4_000_000  # bytes
# A parser takes about 1 GB for this many characters.
LONGEST_ANNOTATED = 100_000
MOST_EXCLUDED = 1_000


class TextRequest(Request):
    """An option that is left out takes the pipeline's setting."""

    text: str = Field(description="a string", examples=["It was an enormous mistake."])
    units: Literal["utf16", "codepoints"] = "utf16"

    @field_validator("exclude")
    @classmethod
    def _few_and_short(cls, words: list[str]) -> list[str]:
        if len(words) > MOST_EXCLUDED or any(len(word) > LONGEST_TARGET for word in words):
            raise ValueError(
                f"exclude takes up to {MOST_EXCLUDED:,} words of up to {LONGEST_TARGET} "
                "characters. Give fewer or shorter ones."
            )
        return words

    def options(self) -> dict:
        given = self.model_fields_set & Request.model_fields.keys()
        return {name: getattr(self, name) for name in given}


class PlaceRequest(TextRequest):
    """A text with a cursor (`offset`) or a selection (`start` and `end`), and any options."""

    offset: int | None = Field(None, ge=0, description="a whole number from 0", examples=[12])
    start: int | None = Field(None, ge=0, description="a whole number from 0")
    end: int | None = Field(None, ge=0, description="a whole number from 0")

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if len(self.place()) != (2 if self.offset is None else 1):
            raise ValueError("Give either offset, or both start and end.")
        if self.place()[0] > self.place()[-1]:
            raise ValueError("start is after end. Swap them.")
        return self

    def place(self) -> list[int]:
        return [at for at in (self.offset, self.start, self.end) if at is not None]


class Choice(BaseModel):
    text: str
    score: float
    lemma: str
    edits: list[Edit]


class Suggestion(BaseModel):
    start: int
    end: int
    text: str
    substitutes: list[Choice]


class Target(BaseModel):
    start: int
    end: int
    text: str
    substitutes: list[Substitute]


class Annotation(BaseModel):
    text: str
    targets: list[Target]


class Health(BaseModel):
    status: Literal["ready"] = "ready"
    preset: str
    language: str
    unsure_below: float | None = Field(description="null if the scores are not chances")


class Problem(BaseModel):
    detail: str
