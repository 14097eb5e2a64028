import base64
import gzip
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from client import inputs, terminal
from client.connecting import connect, sum_up
from client.evaluation import earlier_runs, gates, junit, summary
from client.evaluation.earlier_runs import EarlierRun
from client.failures import Failure
from client.inputs import Upload
from client.site import Export, Job, Site

GZIP_START = b"\x1f\x8b"
HOW_TO_ANSWER = (
    "Answer with --column NAME=ROLE, --numbering or --format, or with --as-read if it was read rightly."
)


def read_inputs(options: Namespace) -> tuple[Upload, EarlierRun | None]:
    """A report that cannot be written is found out now, before any money is spent."""
    read = {Path(each).resolve() for each in (options.file, options.against) if each}
    if any(each.resolve() in read for each in (options.junit, options.summary) if each):
        raise Failure("--junit and --summary must not name a file that is read.")
    _write_reports(options, junit.unfinished(), summary.UNFINISHED)
    return inputs.read(options.file), options.against and earlier_runs.load(inputs.read(options.against))


async def run(options: Namespace, file: Upload, earlier: EarlierRun | None) -> int:
    async with connect(options, [*options.model, *filter(None, [options.judge])]) as site:
        draft = await site.post("prompt-sets", _body(options, file))
        address, job = f"prompt-sets/{draft['id']}", Job()
        try:
            _require_ready(draft, options, earlier)
            export = await _run_set(site, job, address, options)
        except Failure:
            if not job.may_have_started:  # Or each refused build would leave a copy of the file.
                with suppress(Failure):
                    await site.delete(address)
            raise
    checks = gates.check(export, options.fail_under, earlier)
    markdown = summary.markdown(export, checks, url=None if site.is_private else export["url"])
    _write_reports(options, junit.report(export, checks), markdown)
    if options.json:
        terminal.write_json(export)
    else:
        terminal.write(markdown)
    for each in checks:
        if each.status and (options.json or not terminal.is_terminal(sys.stdout)):
            terminal.tell(f"{each.entry}: {each.sentence}")
    return gates.exit_status(checks)


def _body(options: Namespace, file: Upload) -> Export:
    is_packed = file.data.startswith(GZIP_START)
    name, data = (file.name, file.data) if is_packed else (f"{file.name}.gz", gzip.compress(file.data, 6))
    return {
        "file": {"name": name, "data": base64.b64encode(data).decode()},
        "models": [{"model": each} for each in options.model],
        "judge_model": options.judge,
        "rubric": options.rubric,
        "system_prompt": options.system,
        "max_tokens": options.max_tokens,
        "repeats": options.repeats,
        "format": options.format,
        "roles": dict(options.column),
        "template": options.template,
        "numbering": options.numbering,
        "match": options.match,
        "check": options.check,
        "check_text": options.check_text,
        "skip_unreadable": options.skip_unreadable,
        "confirmed": options.as_read,
        "budget_usd": str(options.budget),
    }


def _require_ready(draft: Export, options: Namespace, earlier: EarlierRun | None) -> None:
    if draft["questions"]:
        raise Failure("\n".join([*draft["questions"], HOW_TO_ANSWER]))
    is_gated = options.fail_under is not None or earlier
    if is_gated and draft["open_prompts"] == draft["prompts"] and not options.judge:
        raise Failure("No prompt of this set has a right answer, so nothing would be checked. Add --judge.")
    if earlier:
        if not (paired := earlier.names_for(draft)):
            raise Failure(f"The earlier run has none of these models. It has {', '.join(earlier.scores)}.")
        for name in (entry["name"] for entry in draft["entries"] if entry["name"] not in paired):
            terminal.tell(f"{name} is not in the earlier run, so it is not checked for a regression.")


async def _run_set(site: Site, job: Job, address: str, options: Namespace) -> Export:
    progress = terminal.Progress(logs=True)

    async def start() -> str:
        await site.post(f"{address}/start")
        return address

    async def watch(export: Export) -> None:
        lanes = [
            f"{each['name']} {each['done']}/{each['total']} {each['waiting']}" for each in export["progress"]
        ]
        if export["busy"]:
            progress.show(
                " · ".join([f"{terminal.dollars(export['cost_usd'])} so far", *map(str.strip, lanes)])
            )

    try:
        export = await site.follow(job, start, watch)
    finally:
        sum_up(site, job)
    if options.judge and (options.json or options.against):
        # Some of a judge's verdicts wait for the owner's own, and a comparison of runs needs them all.
        export = await site.post(f"{address}/reveal")
    return export | {"lines": await site.get_all(f"{address}/lines")}


def _write_reports(options: Namespace, xml: str, markdown: str) -> None:
    for path, text in [(options.junit, xml), (options.summary, markdown)]:
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(terminal.harmless(text), encoding="utf-8")
        except OSError as error:
            raise Failure(f"Cannot write {path} ({error.strerror}).") from None
