"""Expecting an error from a verb, and expecting the outcome that a table gives."""

import contextlib
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..contract.messages import VERBS
from ..contract.values import NoResult, Refused, Unsupported
from ..results.case import Check
from . import checks
from .attempt import Attempt
from .checks import Mismatch, NotStated
from .expectations import expected_outcome


@contextlib.contextmanager
def refusal(
    attempt: Attempt, verbs: Sequence[str], code: str = "", of_kernel: bool = False
) -> Iterator[Refused]:
    """The block must end at an error from one of `verbs`. One from any other is a failure.

    It gets the error, which is filled in at its end. A kernel that the device is allowed to lack
    is not the error that is meant, unless `of_kernel`.
    """
    if not verbs or {*verbs} - VERBS.keys():
        raise TypeError(f"a refusal names the verbs that must refuse, got {verbs}")
    expected, steps = f"refused {code}".strip(), attempt.connection.program.steps
    start, observed, caught = len(steps), "no error", Refused("")
    try:
        yield caught
    except NoResult as error:
        is_excused = checks.lacks_kernel(attempt.target.profile, error) and not of_kernel
        if error.verb not in verbs or is_excused:
            raise
        check = checks.of_no_result(error, "refusal", expected)
        if not isinstance(error, Refused):
            raise Mismatch(check).with_traceback(error.__traceback__) from None
        if code and not error.code_name:
            raise Unsupported("the error has no code") from None
        if code and error.code_name != code:
            observed = f"refused {error.code_name}: {check.message}"
            raise Mismatch(replace(check, observed=observed)) from None
        caught.message, caught.code = error.message, error.code
        attempt.passed.append(replace(check, observed=expected, message=""))
        return
    except Mismatch as mismatch:
        if mismatch.check.met != "value":
            raise
        observed += f", but {mismatch.check.observed}"  # the block went on to look at the result
    asked = [step.request for step in steps[start:] if step.request.verb in verbs]
    subject = checks.about(asked[-1]) if asked else {"verb": verbs[0]}
    raise Mismatch(Check("refusal", expected, observed, **subject))


class Measured:
    """`with measured(verbs) as expected:` gives the case's outcome from the tables.

    Where that is a refusal, one of the verbs must raise it.
    """

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self.outcome = expected_outcome(attempt.case, attempt.target)
        word, _, self._code = (self.outcome or "").partition(" ")
        self.is_refusal = word == "refused"

    @contextlib.contextmanager
    def __call__(self, *verbs: str) -> Iterator[str | NotStated]:
        if self.outcome is None:
            yield NotStated()
        elif self.is_refusal and verbs:
            # Other bindings have their codes judged by the cases in `error-codes`.
            with_code = "c-api" in self._attempt.connection.identity.capabilities
            with refusal(self._attempt, verbs, self._code if with_code else "", of_kernel=True):
                yield self.outcome
        else:
            try:
                yield self.outcome
            except Refused as error:  # not even a missing kernel excuses it
                check = checks.of_no_result(error, expected=self.outcome)
                raise Mismatch(check).with_traceback(error.__traceback__) from None
