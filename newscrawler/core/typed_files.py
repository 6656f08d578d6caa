"""The text of a file that a user has written."""

from w3lib.encoding import html_to_unicode


def typed_text(content: bytes) -> str:
    """The message of its ValueError goes on from the file's name."""
    text = html_to_unicode(None, content)[1]
    if "\0" in text or text.startswith("{\\rtf"):
        raise ValueError("is not plain text: save it as text, in UTF-8")
    return text
