"""The one error that users see."""


class TrackwrightError(Exception):
    """Input that cannot be used. The message is one sentence that names the cause and the place."""
