"""What `--against` compares with: the JSON that an earlier `sparring eval --json` printed."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

from client.failures import Failure
from client.inputs import Upload
from client.site import Export
from common.text import NotText, decode

Row = tuple[str, int]  # A prompt's key, and which of the rows with that prompt it is.
Scores = dict[str, dict[Row, float]]  # By entry.

RELATIVE = ("won", "lost", "tie", "all bad")


@dataclass(frozen=True)
class EarlierRun:
    scores: Scores

    def names_for(self, export: Export) -> dict[str, str]:
        """The earlier entry that each present one is held to. A lone model is held to a lone model."""
        names = [entry["name"] for entry in export["entries"]]
        if len(names) == len(self.scores) == 1:
            return {names[0]: next(iter(self.scores))}
        # A site's connections and the vendors of a private one have other names for the same model.
        now, before = _by_model(set(names) - set(self.scores)), _by_model(set(self.scores) - set(names))
        renamed = {name: before[model] for model, name in now.items() if model in before}
        return {name: name for name in names if name in self.scores} | renamed


def _by_model(names: set[str]) -> dict[str, str]:
    """Without a model that is there on two connections."""
    models = {name: name.partition("/")[2] for name in names}
    counts = Counter(models.values())
    return {model: name for name, model in models.items() if counts[model] == 1}


def load(file: Upload) -> EarlierRun:
    try:
        scores = scores_in(json.loads(decode(file.data).text))
    except (NotText, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Failure(f"{file.name} is not what `sparring eval --json` prints.") from None
    if not scores:
        raise Failure(f"No answer in {file.name} has a mark, so there is nothing to compare with.")
    return EarlierRun(scores)


def scores_in(export: Export) -> Scores:
    baseline = export["entries"][0]["name"]
    scores: Scores = defaultdict(dict)
    seen: Counter[str] = Counter()
    for line in export["lines"]:
        seen[line["key"]] += 1
        # There the baseline's score only mirrors the others', and falls when they get better.
        is_relative = any(answer["result"] in RELATIVE for answer in line["answers"])
        for name, score in line["scores"].items():
            if not (is_relative and name == baseline):
                scores[name][line["key"], seen[line["key"]]] = float(score)
    return dict(scores)
