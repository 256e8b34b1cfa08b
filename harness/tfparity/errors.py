"""The one error that users see: it ends a command with status 2."""


class CannotRun(Exception):
    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}\n{self.remedy}".strip()


def problem_of(error: BaseException) -> str:
    """What to tell the user about an exception that ended a command."""
    if isinstance(error, KeyboardInterrupt):
        return "The run was interrupted."
    if isinstance(error, CannotRun):
        return str(error)
    import traceback  # late: this module is loaded before an earlier report is withdrawn

    return f"tfparity itself went wrong:\n{''.join(traceback.format_exception(error))}"
