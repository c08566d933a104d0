"""The language of what the helpers show to a learner."""


def _(message: str) -> str:
    """`message` in the reader's language."""
    return message
