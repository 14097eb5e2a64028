def storable(text: str) -> str:
    """Databases take neither NUL nor half a surrogate pair."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")


def typed_text(text: str) -> str:
    """What a person typed or saved, storable and with one kind of line end."""
    return storable(text.replace("\r\n", "\n").replace("\r", "\n"))
