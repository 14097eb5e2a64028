"""What the commands say about the replies and files in an export."""

from client import terminal
from client.site import Export


def is_live(reply: Export) -> bool:
    return reply["status"] in ("queued", "streaming")


def waiting_for(replies: list[Export]) -> str:
    live = [each for each in replies if is_live(each)]
    names = ", ".join(dict.fromkeys(each["model"] for each in live))
    is_loading = any(each["model"].startswith("built-in/") and not each["text"] for each in live)
    return f"Waiting for {names or 'the models'}{' (its first use downloads it)' if is_loading else ''}"


def tell_omissions(files: list[Export]) -> None:
    for file in files:
        for omission in file["omissions"]:
            terminal.tell(f"{file['name']}: {omission}")
