"""Errors whose message is meant for the user."""


class AMSFError(ValueError):
    """Bad input or a missing resource. The message names the cause and, where there is one, the cure."""
