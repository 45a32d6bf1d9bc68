"""Text from a stranger's file, made fit to show."""


def escaped(text: str, kept: str = "") -> str:
    """It cannot steer a terminal, except by the characters that are `kept`."""
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)
