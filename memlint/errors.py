"""The one exception that memlint raises on purpose."""


class UsageError(Exception):
    """memlint could not do the job. The message is one line for the user, and the command exits with 2."""
