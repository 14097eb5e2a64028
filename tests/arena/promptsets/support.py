import csv
import io

from arena.models import SetTally
from arena.promptsets.lines import Terms
from arena.promptsets.marks import tally_of


def checked(count, prompt="Capital of Peru?"):
    return "prompt,expected\n" + f"{prompt},Lima\n" * count


def rows(client, address):
    return list(csv.DictReader(io.StringIO(client.get(f"{address}export.csv").content.decode("utf-8-sig"))))


def exported(client, address):
    return client.get(f"{address}export.json").json()


def concluded(client, address):
    return client.get(address).context["results"].conclusion


def shown_at(client, page):
    """The ids of the answers on a judging page, by their models."""
    return {card.answer.reply.model_id: card.answer.pk for _, card in client.get(page).context["columns"]}


def numbered(count):
    return "\n".join(f"Prompt number {number}?" for number in range(count))


def last_asked(request):
    return request.body["messages"][-1]["content"]


def assert_tally_is_a_fresh_count(prompt_set):
    """Whatever led to it, the running sum is what counting everything again gives."""
    kept = SetTally.objects.get(prompt_set=prompt_set).counts
    SetTally.objects.filter(prompt_set=prompt_set).update(counts=None)
    prompt_set.prompts.update(counts={})
    assert tally_of(Terms.of(prompt_set)).counts == kept
