"""`sparring compare`"""

import base64
from argparse import Namespace
from decimal import Decimal
from pathlib import PurePath

from client import inputs, terminal
from client.connecting import connect, sum_up
from client.failures import COULD_NOT_RUN, FELL_SHORT
from client.inputs import Upload
from client.replies import is_live, tell_omissions, waiting_for
from client.site import Export, Job, Site, Watcher

IMAGES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".heic", ".heif", ".avif")


def read_inputs(options: Namespace) -> tuple[str, list[Upload]]:
    return inputs.prompt_and_files(options.prompt, options.file, "prompt")


async def run(options: Namespace, prompt: str, files: list[Upload]) -> int:
    transcript, progress, job = terminal.Transcript(), terminal.Progress(), Job()

    async def watch(chat: Export) -> None:
        if not options.json:
            transcript.show([_passage(each) for each in chat["columns"]])
        if chat["busy"] and not transcript.open:
            progress.show(waiting_for(chat["columns"]))

    async with connect(options, options.model) as site:
        images = [each for each in files if PurePath(each.name).suffix.lower() in IMAGES]
        documents = await site.upload([each for each in files if each not in images])
        tell_omissions(documents)
        settings = {
            "files": [each["id"] for each in documents],
            "images": [{"name": each.name, "data": base64.b64encode(each.data).decode()} for each in images],
            "system_prompt": options.system,
            "max_tokens": options.max_tokens,
        }
        try:
            chat = await compare(site, job, prompt, options.model, options.budget, settings, watch)
        finally:
            transcript.break_off()
            sum_up(site, job)
        if options.json:
            terminal.write_json(chat)
    lost = [each for each in chat["columns"] if each["status"] != "done"]
    for column in lost if options.json or not transcript.is_live else []:
        terminal.tell(f"{column['model']}: {column['error'] or column['status']}")
    return COULD_NOT_RUN if len(lost) == len(chat["columns"]) else FELL_SHORT if lost else 0


async def compare(
    site: Site, job: Job, prompt: str, models: list[str], budget: Decimal, settings: Export, watch: Watcher
) -> Export:
    """Returns the export of its chat."""

    async def start() -> str:
        body = {"prompt": prompt, "columns": [{"model": each} for each in models], "budget_usd": str(budget)}
        return f"chats/{(await site.post('comparisons', body | settings))['chat_id']}"

    return await site.follow(job, start, watch)


def _passage(column: Export) -> terminal.Passage:
    figures = f"{column['output_tokens']} tokens, {terminal.dollars(column['cost_usd'])}"
    remarks = [*column["notes"], figures if column["output_tokens"] else ""]
    return terminal.Passage(column["id"], column["model"], column["text"], not is_live(column), remarks)
