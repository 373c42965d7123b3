class Refusal(Exception):
    """The file cannot be converted. The text completes "FILE: "."""
