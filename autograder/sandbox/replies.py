"""Read what a child sends back. Student code may have written every byte of it."""

import re
from typing import Annotated, Any, Literal

from pydantic import Base64Bytes, BaseModel, BeforeValidator, Field, InstanceOf, model_validator

from losslab.checking.calling import Outcome

from .outputs import NOT_DRAWN

Decoded = Annotated[InstanceOf[Outcome], BeforeValidator(Outcome.from_json)]
Text = Annotated[str, Field(max_length=20_000)]
Names = Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=10_000)]


class Output(BaseModel):
    kind: Literal["stdout", "stderr", "error", "text/plain", "image/png", "image/jpeg"]
    text: str

    @model_validator(mode="after")
    def _pictures_are_base64(self) -> "Output":
        if self.kind.startswith("image") and not re.fullmatch(r"[A-Za-z0-9+/=\n]*", self.text):
            self.kind, self.text = "text/plain", "[a picture that cannot be shown]"
        return self


def is_undrawn(outputs: list[Output]) -> bool:
    """Whether the cell made a plot, under a back end that cannot draw."""
    return any(output.text == NOT_DRAWN for output in outputs)


class Complaint(BaseModel):
    """Something written to stderr, and the cells and files whose code was then running."""

    files: Names
    text: Text


class Reply(BaseModel):
    """Whatever does not fit raises ValueError.

    The defaults are factories, since pydantic would copy a plain list slowly for every reply.
    """

    number: int | None = None
    # From a cell: what it showed, its errors, and its last value if that is a truth or a number.
    outputs: list[Output] = Field(default_factory=list)
    failures: list[Decoded] = Field(default_factory=list)
    truth: bool | None = None
    value: float | None = None
    numpy: bool = False
    complaints: list[Complaint] = Field(default_factory=list)
    programs: list[Decoded] = Field(default_factory=list)  # that it was not let start
    # From a call.
    outcomes: list[Decoded] = Field(default_factory=list)
    unused: Names = Field(default_factory=list)
    data: Names = Field(default_factory=list)
    names: Names = Field(default_factory=list)
    reused: Names = Field(default_factory=list)
    # From a search for the later hints.
    stages: Annotated[dict[Text, Text], Field(max_length=2)] = Field(default_factory=dict)
    line: int | None = None
    # From a request for the files in its folder.
    files: dict[Text, Base64Bytes] = Field(default_factory=dict)
    # From a stand-in, in the middle of a call.
    need: str | None = None
    inputs: list[Any] = Field(default_factory=list)
    instance: int | None = None  # of a class
    member: Text | None = None  # its attribute, or with "()" after it, its method
