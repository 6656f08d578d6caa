"""Email addresses that Cloudflare scrambles, and that its script shows to a reader."""

from contextlib import suppress

from turbohtml import Document, Text

_LONGEST = 2 * (1 + 254)


def show_emails(document: Document) -> None:
    # A selector with one tag needs no walk through the page.
    for element in document.select("a[data-cfemail]") + document.select("span[data-cfemail]"):
        # A browser would leave a broken one as it is too.
        with suppress(ValueError):
            key, *scrambled = bytes.fromhex((element.attr("data-cfemail") or "")[:_LONGEST])
            address = bytes(byte ^ key for byte in scrambled).decode()
            link = element.closest("a[href*='/cdn-cgi/l/email-protection#']")
            if link is not None:
                link.attrs["href"] = f"mailto:{address}"
            element.replace_with(Text(address))
