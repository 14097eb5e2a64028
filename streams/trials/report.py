"""A full test as plain text, fit for a public bug report."""

import re
from urllib.parse import urlsplit

from streams.figures import dollars
from streams.models import FullTest, Reply
from streams.trials import findings

# Keys and headers were taken out as each error was saved. These are what else may tell whose account it is.
PRIVATE = re.compile(
    r"\b[a-z][a-z+]*://[^\s)]+|[\w.+-]+@[\w-]+\.[\w.-]*\w|\b\d{1,3}(\.\d{1,3}){3}\b(:\d+)?"
    r"|\b(org|user|proj|project|projects|wrkspc|acct|team|req)[-_/](?=[\w-]*[\dA-Z])[\w-]{6,}"
    r"|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b"
    r"|\b[\w-]+(\.[\w-]+)+:\d{2,5}\b|\[[\da-f]*:[\da-f:.]+\](:\d+)?"
)


def report(test: FullTest) -> str:
    run, lines = test.run, findings.lines(test.replies())
    found = []
    for line in lines:
        found.append(f"{line.title}: {line.finding.state}. {line.finding.detail}".strip())
        found += [f"  Note: {notice}" for notice in line.notices]
    if run.detail:
        found.append(run.detail)
    heading = [
        f"Sparring's full test, {run.created_at:%Y-%m-%d}",
        f"Vendor: {test.vendor}",
        f"Dialect: {test.dialect}",
        f"Model: {test.public_id}",
        f"Cost: {cost_in_words(test)}",
    ]
    body = PRIVATE.sub("[hidden]", "\n".join(found).replace(test.model_id, test.public_id))
    if host := test.connection and urlsplit(test.connection.base_url).hostname:
        body = re.sub(rf"(?i)(?<![\w-]){re.escape(host)}(:\d+)?(?![\w-])", "[hidden]", body)
    return "\n".join([*heading, "", body, ""])


def cost_in_words(test: FullTest) -> str:
    ended = test.run.replies.exclude(status__in=Reply.LIVE)
    if ended.filter(cost_nanos=None).exists():
        return "unknown"
    about = "≈" if test.run.spent_nanos and ended.filter(estimated=True).exists() else ""
    return about + dollars(test.run.spent_nanos)
