import itertools
import json
import math
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

import clue_game as clue
from clue_game.cards import Deck
from clue_game.cli import app
from clue_game.events import Accusation, Suggestion
from clue_game.notes import Notes
from clue_game.records import record_document

RECORDS = sorted((Path(__file__).parent / "records").glob("*.record.json"))
SMALL = Deck(("Ann", "Bob", "Cy", "Di"), ("Axe", "Gun", "Net"), ("Den", "Hut", "Lab", "Spa"))
RECORD = {
    "players": [{"name": name, "cards": 6} for name in ("Ada", "Ben", "Cleo")],
    "me": "Ada",
    "hand": ["Colonel Mustard", "Kitchen", "Dining Room", "Library", "Study", "Rope"],
}
ASKED = {"by": "Ada", "suggest": ["Miss Scarlett", "Lead Pipe", "Hall"], "refuter": "Cleo"}


def answer(deal, by, cards):
    """Who refutes, and with which cards they could."""
    for step in range(1, len(deal) - 1):
        if held := [card for card in cards if card in deal[(by + step) % (len(deal) - 1)]]:
            return (by + step) % (len(deal) - 1), held
    return None, [None]


def every_deal(notes):
    """Each player's hand and then the envelope, for all deals that fit."""

    def hands(cards, sizes):
        for hand in itertools.combinations(cards, sizes[0]) if sizes else ():
            rest = [card for card in cards if card not in hand]
            yield from ((set(hand), *others) for others in hands(rest, sizes[1:]))
        if not sizes:
            yield ()

    def fits(deal, event):
        if isinstance(event, Accusation):
            return (set(event.cards) == deal[-1]) == event.correct
        refuter, held = answer(deal, event.by, event.cards)
        return refuter == event.refuter and event.shown in (None, *held)

    for envelope in itertools.product(*notes.deck.kinds):
        if not set(envelope) & set(notes.face_up):
            rest = [card for card in notes.deck.cards if card not in envelope + notes.face_up]
            for dealt in hands(rest, notes.sizes):
                deal = (*dealt, set(envelope))
                if deal[notes.me] == set(notes.hand) and all(fits(deal, e) for e in notes.events):
                    yield deal


def random_notes(seed):
    rng = np.random.default_rng(seed)

    def triple():
        return tuple(kind[rng.integers(len(kind))] for kind in SMALL.kinds)

    sizes, envelope = [(3, 3, 2), (2, 2, 2, 1), (4, 3), (3, 0, 2, 2)][seed % 4], triple()
    rest = rng.permutation([card for card in SMALL.cards if card not in envelope]).tolist()
    deal, me = [[rest.pop() for _ in range(size)] for size in sizes], int(rng.integers(len(sizes)))
    events = []
    for _ in range(rng.integers(5)):
        by, cards = int(rng.integers(len(sizes))), triple()
        refuter, held = answer([*deal, envelope], by, cards)
        asked = Suggestion(by, cards, refuter, held[0] if me in (by, refuter) else None)
        events.append(Accusation(by, cards, cards == envelope) if rng.random() < 0.2 else asked)
    names = tuple("ABCD"[: len(sizes)])
    return Notes(SMALL, names, sizes, me, tuple(deal[me]), tuple(events), tuple(rest))


@pytest.fixture
def solve(tmp_path):
    def solve(record, *options):
        (tmp_path / "r.json").write_text(json.dumps(RECORD | record))
        command = ["solve", str(tmp_path / "r.json"), *options]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    return solve


@pytest.mark.parametrize("path", RECORDS, ids=lambda path: path.stem)
def test_records_give_the_known_answers(path):
    found = json.loads(CliRunner().invoke(app, ["solve", str(path), "--json"]).stdout)
    known = json.loads(path.with_name(path.name.replace("record", "answer")).read_text())
    assert found["deals"] == known["deals"]
    for card, row in known["probabilities"].items():
        assert found["probabilities"][card] == pytest.approx(row, abs=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_counts_envelopes_and_gains_equal_brute_force(seed):
    notes = random_notes(seed)
    belief, deals = clue.Belief(notes), list(every_deal(notes))
    assert belief.deals == len(deals)
    holds = [[[card in hand for hand in deal] for card in SMALL.cards] for deal in deals]
    assert belief.probabilities == pytest.approx(np.mean(holds, axis=0))
    envelopes, triples = Counter(frozenset(d[-1]) for d in deals), itertools.product(*SMALL.kinds)
    assert belief.envelopes.ravel() == pytest.approx(
        [envelopes[frozenset(cards)] / len(deals) for cards in triples]
    )
    for cards, bits in clue.suggestion_gains(belief).items():
        joint, answers = Counter(), Counter()
        for deal in deals:
            refuter, held = answer(deal, notes.me, cards)
            for card in held:
                joint[frozenset(deal[-1]), refuter, card] += 1 / len(held)
                answers[refuter, card] += 1 / len(held)
        a, b, both = (stats.entropy([*c.values()], base=2) for c in (envelopes, answers, joint))
        assert bits == pytest.approx(a + b - both, abs=1e-9)


def test_samples_follow_the_weighted_deals():
    notes = random_notes(1)
    notes = notes.after(1)

    def weight(holder, hands):
        return 1.0 + (hands >> holder + 4 & 1) * 2

    deals = [tuple(map(SMALL.mask, deal)) for deal in every_deal(notes)]
    weights = np.array([math.prod(itertools.starmap(weight, enumerate(deal))) for deal in deals])
    drawn = clue.Belief(notes, weight).sample(50_000, np.random.default_rng(0))
    counts = Counter(map(tuple, drawn.tolist()))
    assert len(deals) > 50 and set(counts) <= set(deals)
    assert stats.chisquare([counts[d] for d in deals], 50_000 * weights / weights.sum())[1] > 1e-3


def test_the_thesis_deal_is_counted_by_its_shapes():
    view = clue.Game(clue.Setup.of(3, "thesis"), 0).view(2)
    assert clue.Belief(view.notes).deals == (4 * 3) * (4 * 3) * (7 * 20)


def test_the_first_impossible_event_is_named():
    found = 0
    for seed in range(120):
        notes, other = random_notes(seed), random_notes(seed + 400)
        notes = replace(notes, events=notes.events + other.events)
        counts = range(1, len(notes.events) + 1)
        first = next((n - 1 for n in counts if not next(every_deal(notes.after(n)), None)), None)
        if first is not None:
            with pytest.raises(clue.ImpossibleNotes) as error:
                clue.Belief(notes)
            assert error.value.event == first
            found += 1
    assert found > 20


@pytest.mark.parametrize("seed", range(8))
def test_a_record_is_written_as_it_is_read(tmp_path, seed):
    (tmp_path / "r.json").write_text(json.dumps(record_document(random_notes(seed))))
    assert clue.load_record(tmp_path / "r.json") == random_notes(seed)


def test_names_as_people_type_them(solve):
    typed = {
        "me": "ada",
        "hand": ["col. mustard", "KITCHEN", "dining", " library ", "study", "rope"],
        "events": [{"By": "ADA", "Suggest": ["hall", "Scarlet", "leadpipe"], "Refuter": "cleo"}],
    }
    assert solve(typed).stdout == solve({"events": [ASKED]}).stdout
    assert "The best suggestion in each room" in solve(typed).stdout


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"events": [ASKED | {"suggest": ["Mrs. Peach", "Rope", "Hall"]}]}, "did you mean Mrs. P"),
        ({"events": [ASKED | {"suggest": ["Plum", "Rope", "room"]}]}, "could be Billiard Room or"),
        ({"events": [ASKED | {"suggest": ["Plum", "Rope", "Knife"]}]}, "event 1: name one suspect"),
        ({"events": [ASKED | {"shown": "Knife"}]}, "not one of the cards suggested"),
        ({"events": [ASKED | {"refuter": "Ada"}]}, "their own suggestion"),
        ({"events": [{"by": "Ada", "suggest": ASKED["suggest"]}]}, 'give the "refuter"'),
        ({"events": [ASKED, ASKED | {"refuter": None}, ASKED]}, "event 2 cannot be true"),
        ({"hand": RECORD["hand"][1:]}, "Ada holds 6 cards, but the hand has 5"),
        ({"hand": ["Rope", *RECORD["hand"][1:]]}, "Rope is listed twice"),
        ({"face_up": ["Hall"]}, "add up to 18 cards, but 17"),
        ({"me": "Eve"}, '"Eve" is no player'),
    ],
)
def test_bad_records_name_the_place_and_the_cause(solve, record, message):
    result = solve(record)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "r.json" in result.stderr and message in result.stderr
