"""The ways a request can end without a result."""

from typing import Literal


class FoleydError(Exception):
    """The work failed. The message names the cause."""

    status: Literal["failed", "refused", "cancelled"] = "failed"


class Refused(FoleydError):
    """The input or the request is at fault, and nothing was changed."""

    status = "refused"


class Cancelled(FoleydError):
    """The job was stopped on request."""

    status = "cancelled"
