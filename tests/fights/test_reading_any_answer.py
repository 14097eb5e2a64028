"""Whatever a model answers, the ledger and the memo keep only words that were said."""

import json
from collections import Counter
from itertools import pairwise

from hypothesis import example, given
from hypothesis import strategies as st

from fights.exhibits.finding import ExhibitText
from fights.ledger import reading
from fights.ledger.fates import ClaimHistory, Kind, Step
from fights.ledger.turn_text import TurnText
from fights.memos.checking import LONGEST_POINT, Checker, Flaw
from fights.memos.material import Material
from fights.memos.prompt import MOST, SIDED, Section, reasons_each
from fights.models import Memo
from judging.quotes import Quote
from streams.markdown.rendering import plain
from tests.fights.ledger.debate import TURNS
from tests.fights.memos.support import SPEECHES, WRITTEN, lines, ordered, playing
from tests.fights.test_reading_any_text import texts

junk = st.sampled_from([None, True, 7, 1.5, [], ["a"], {}, "", "\0", "\ud800"]) | texts


def mostly(usual):
    return st.integers(0, 5).flatmap(lambda roll: junk if roll == 5 else usual)


def runs_of(text):
    words = text.split()
    spans = st.tuples(st.integers(0, len(words) - 1), st.integers(1, 12))
    return spans.map(lambda span: " ".join(words[span[0] : sum(span)]))


def entries(**fields):
    return mostly(st.fixed_dictionaries({name: mostly(each) for name, each in fields.items()}))


def claim(number, seat, *later):
    steps = [Step(2, 1 - seat, kind, Quote(0, "No.")) for kind in later]
    return ClaimHistory(number, "", Step(1, seat, Kind.MAKES, Quote(0, "Yes.")), steps)


@given(texts, st.data())
def test_a_reading_keeps_only_possible_moves_and_the_turns_own_words(more, data):
    words = TurnText(f"{TURNS[0]}\n\n{more}")
    asked = [claim(10, 1), claim(20, 0, Kind.ATTACKS), claim(30, 0), claim(40, 1, Kind.CONCEDES)]
    entry = entries(quote=runs_of(words.text), move=st.sampled_from(Kind), gist=texts)
    earlier = data.draw(st.dictionaries(st.sampled_from("12345x"), entry))
    answer = json.dumps({"earlier": earlier, "new": data.draw(st.lists(entry, max_size=6))})

    found = reading.check(answer, asked, reading.TurnToRead(3, 0, words, [], ""), reading.FULL)

    options = {each.id: each.options(0) for each in asked}
    assert all(kind in options[claim_id] for claim_id, (kind, _) in found.moves.items())
    assert len(found.moves) + found.discarded >= len(earlier)
    for _, quote in [*found.moves.values(), *found.claims]:
        assert words.text[quote.start : quote.end] == quote.text != ""
    assert len(found.claims) <= reading.FULL.new
    assert all(one.end <= other.start for (_, one), (_, other) in pairwise(found.claims))
    assert all("\0" not in gist and len(gist.encode().splitlines()) <= 1 for gist, _ in found.claims)


def test_a_memo_keeps_only_points_whose_quotes_are_in_their_place(owner, local, provider):
    playing(provider)
    fight = ordered(owner)
    fight.run()
    checker = Checker(Memo.objects.get(), Material(fight.row))
    exhibits = {each.number: ExhibitText(each).text for each in fight.row.exhibits.all()}
    point = entries(
        quote=runs_of(" ".join(SPEECHES.values()))
        | st.sampled_from([each["quote"] for each in lines(WRITTEN)]),
        point=texts.map("It matters. {}".format),
        speaker=st.sampled_from(["A", "b", "Speaker B", "Z"]),
        source=st.sampled_from(["Exhibit 1", "exhibit 99", "Speaker A, round 1", "Speaker B, round 7"]),
    )
    sections_kept = set()

    @given(st.fixed_dictionaries({each.value: st.none() | st.lists(point, max_size=6) for each in Section}))
    @example(WRITTEN)  # Chance alone seldom makes a point that passes as unanswered.
    def holds(answer):
        kept, dropped = checker.check(answer)

        assert len(kept) + dropped.total() <= sum(len(each or []) for each in answer.values())
        assert set(dropped) <= set(Flaw)
        for each in kept:
            source = plain(each.attempt.reply.text) if each.attempt else exhibits[each.exhibit]
            assert source[each.start :].replace("**", "").startswith(each.quote)
            assert "99.9%" not in each.quote  # Blue invented it.
            assert 0 < len(each.text) <= LONGEST_POINT
            assert bool(each.fighter) == (each.section in SIDED)
            assert not (each.fighter and each.attempt) or each.attempt.turn.fighter == each.fighter
        counts = Counter(each.section for each in kept)
        assert all(count <= MOST.get(section, 2 * reasons_each(2)) for section, count in counts.items())
        sections_kept.update(counts)

    holds()
    assert sections_kept == set(Section)
