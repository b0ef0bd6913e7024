import itertools
import json

import numpy as np
import pytest
from pgmpy.inference import VariableElimination
from typer.testing import CliRunner

import clue_game as clue
from clue_game.cli import app
from clue_game.game import Deal
from clue_game.players import BUILT_IN, evidence, neural
from clue_game.players.detective import Outlook
from clue_game.training import train


def seated(names, seed):
    rngs = np.random.default_rng(seed).spawn(len(names))
    return [clue.player_class(name)(rng) for name, rng in zip(names, rngs, strict=True)]


def tournament(*options):
    command = ["tournament", "--jobs", "1", "--json", *map(str, options)]
    return CliRunner().invoke(app, command, catch_exceptions=False)


def true_deal_is_possible(belief, game):
    hands = [*game.deal.hands, game.deal.envelope]
    weights = (
        possible.layer.ways[possible.masks == belief.deck.mask(hand)].sum()
        for possible, hand in zip(belief.hands, hands, strict=True)
    )
    return all(weights) and all(belief.in_envelope[card] > 0 for card in game.deal.envelope)


@pytest.mark.parametrize("batch", range(4))
def test_two_thousand_random_games_keep_the_invariants(batch):
    for seed in range(500 * batch, 500 * batch + 500):
        rng, count = np.random.default_rng(seed), 3 + seed % 4
        rules = ("classic", "one-die", "thesis")[seed % 3 if count == 3 else seed // 4 % 2]
        game = clue.Game(clue.Setup.of(count, rules, face_up=(count == 4) * (seed % 3)), seed)
        deck = game.setup.edition.deck
        dealt = itertools.chain(*game.deal.hands, game.deal.envelope, game.deal.face_up)
        assert sorted(dealt) == sorted(deck.cards)
        for _ in range(150):
            view = game.view(game.actor)
            named = [kind[rng.integers(len(kind))] for kind in deck.kinds]
            options = [clue.Roll(), clue.TakePassage(), clue.Suggest(*named[:2]), clue.EndTurn()]
            options += [*map(clue.Show, view.showable), *map(clue.Move, view.destinations[:3])]
            options = [action for action in options if view.may(type(action))]
            rash = view.may(clue.Accuse) and rng.random() < 0.015
            game.act(clue.Accuse(*named) if rash else options[rng.integers(len(options))])
            squares = [place for place in game.places.values() if isinstance(place, tuple)]
            assert len(set(squares)) == len(squares)
            if game.phase == "over":
                break
            assert game.turn not in game.out
        notes = game.view(seed % count).notes
        assert true_deal_is_possible(clue.Belief(notes), game)
        assert true_deal_is_possible(Outlook(notes, rng).belief, game)


@pytest.mark.parametrize("name", BUILT_IN)
def test_redealing_the_hidden_cards_changes_neither_the_view_nor_the_decisions(name):
    setup, redealt = clue.Setup.of(3, "thesis"), 0
    for seed in range(4):
        game, players = clue.Game(setup, seed), seated([name, "logician", "csp"], seed)
        while game.phase != "over" and game.round < 5:
            game.act(players[game.actor].act(game.view(game.actor)))
        if game.phase == "over":
            continue
        deck, rng = setup.edition.deck, np.random.default_rng(seed)
        *hands, envelope = map(deck.names, clue.Belief(game.view(0).notes).sample(1, rng)[0])
        twin, again = clue.Game(setup, seed, Deal(envelope, tuple(hands))), seated([name] * 3, seed)
        for action in game.actions:
            if twin.actor == 0:
                assert again[0].act(twin.view(0)) == action
            elif isinstance(action, clue.Show) and twin.turn != 0:
                action = clue.Show(twin.view(twin.actor).showable[0])
            twin.act(action)
        assert twin.view(0) == game.view(0)
        redealt += twin.deal != game.deal
    assert redealt


def test_careful_players_never_accuse_wrongly_and_the_detective_can_say_why():
    for seed in range(12):
        names = ["detective", "logician", "csp", "random", "neural", "bluffer"][: 3 + seed % 4]
        game, players = clue.Game(clue.Setup.of(len(names)), seed), seated(names, seed)
        while game.phase != "over":
            view = game.view(game.actor)
            action = players[view.me].act(view)
            assert view.me or players[0].explain(view, action).endswith(".")
            game.act(action)
        assert game.out <= {0} and game.winner is not None


def test_hard_evidence_in_the_tables_agrees_with_pgmpy():
    notes = clue.Game(clue.Setup.of(3, "thesis"), 0).view(2).notes
    table = evidence.Table(notes, 0)
    table.has(1, table.names[2], 1.0)
    known = VariableElimination(evidence.card_network(4)).query(["y"], {"C3": 2})
    assert list(table.posterior().values()) == pytest.approx(known.values)
    table.lacks(0, table.names[1])
    assert table.posterior()[table.names[1]] == 1


def test_a_tournament_ranks_the_players_and_repeats():
    options = "--players", "Random, detective,logician", "--games", 60, "--seed", 1
    summary = json.loads(tournament(*options).stdout)
    random, detective, logician = summary["players"]
    assert (summary["games"], random["name"]) == (60, "random")
    assert random["wins"] < logician["wins"] < detective["wins"]
    assert json.loads(tournament(*options).stdout) == summary


def test_every_usual_table_is_played():
    tables = json.loads(tournament("--games", 3).stdout)["tables"]
    assert [sum(player["wins"] for player in table["players"]) for table in tables] == [3] * 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["csp,csp"], "three to six players"),
        (["csp,csp,holmes"], '"holmes" is no player'),
        (["icp,csp,csp", "--rules", "classic"], "thesis rules only"),
        (["csp,csp,nowhere:Player"], "cannot load nowhere:Player"),
        (["csp,csp,cheat:Cheat"], "cheat:Cheat broke a rule: You must move"),
    ],
)
def test_bad_tournaments_are_refused(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cheat.py").write_text(
        "import clue_game as c\nclass Cheat(c.Player):\n def act(self, view): return c.EndTurn()"
    )
    result = tournament("--games", 1, "--players", *options)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_freshly_trained_network_beats_an_untrained_one(monkeypatch):
    saved = train(300)["layers"]
    layers = [(np.array(layer["weights"]), np.array(layer["biases"])) for layer in saved]
    rng, wins = np.random.default_rng(0), []
    for network in layers, [(rng.normal(size=w.shape), b) for w, b in layers]:
        monkeypatch.setattr(neural, "trained_layers", lambda network=network: network)
        games = (
            clue.play(clue.Game(clue.Setup.of(3), seed), seated(["neural", "csp", "csp"], seed))
            for seed in range(60)
        )
        wins.append(sum(game.winner == 0 for game in games))
    assert wins[0] > wins[1]


def test_paths_make_more_suggestions_as_benefit_weighs_more():
    rows = CliRunner().invoke(app, ["paths", "lounge", "billiard"]).stdout.splitlines()[-6:]
    steps = [int(row.split("|")[5]) for row in rows]
    assert steps[0] == 8 < steps[-1]
    assert rows[0].count("*") == 0 < rows[-1].count("*")
