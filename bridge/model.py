"""What every stored or transmitted record has in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from foleyd.bridge.errors import Refused
from foleyd.bridge.timecode import exact_rate

LONGEST_SECONDS = 24 * 3600

# A microsecond is a twentieth of a sample, and rounding to it keeps float noise out of plans.
Offset = Annotated[
    float, Field(ge=-LONGEST_SECONDS, le=LONGEST_SECONDS), AfterValidator(lambda value: round(value, 6) + 0.0)
]
Seconds = Annotated[Offset, Field(ge=0)]
FrameRate = Annotated[Fraction, Field(ge=1, le=1000), AfterValidator(exact_rate)]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def but(self, **changes: Any) -> Self:
        """A checked copy with some fields changed."""
        return self.model_validate(self.__dict__ | changes)


@contextmanager
def refusing_invalid(what: str) -> Iterator[None]:
    """Turn a validation error into a refusal that lists the first few faults."""
    try:
        yield
    except ValidationError as error:
        faults = [
            ": ".join(
                filter(None, (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")))
            )
            for fault in error.errors()[:5]
            if fault["type"] != "default_factory_not_called"
        ]
        raise Refused(f"{what} is not valid: {'; '.join(faults)}") from None
