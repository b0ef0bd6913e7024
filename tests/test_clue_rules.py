import json

import networkx as nx
import numpy as np
import pytest

import clue_game as clue
import treasurehunt as th
from clue_game import events as e
from clue_game.game import Deal
from clue_game.players.icp import steps_from

BOARD, DECK = clue.load_edition().board, clue.load_edition().deck
SCARLETT, MUSTARD, WHITE, GREEN, PEACOCK, PLUM = DECK.suspects
DEAL = Deal(
    (PLUM, "Rope", "Hall"),
    (
        (SCARLETT, MUSTARD, "Knife", "Kitchen", "Ballroom", "Study"),
        (WHITE, "Candlestick", "Lead Pipe", "Conservatory", "Library", "Lounge"),
        (GREEN, PEACOCK, "Revolver", "Wrench", "Billiard Room", "Dining Room"),
    ),
)


def game_with(places, rules="classic", seed=0):
    game = clue.Game(clue.Setup.of(3, rules), seed, DEAL)
    game.places |= places
    return game


def rolled(places, roll, rules="classic"):
    for seed in range(999):
        game = game_with(places, rules, seed)
        game.act(e.Roll())
        if sum(game.events[0].faces) == roll:
            return game
    raise AssertionError


def refused(game, action, rule):
    before = game.view(0)
    with pytest.raises(clue.IllegalAction, match=rule):
        game.act(action)
    assert game.view(0) == before


def pass_turn(game):
    game.act(e.Roll())
    game.act(e.Move(next(p for p in game.view(0).destinations if isinstance(p, tuple))))
    game.act(e.EndTurn())


def ends_by_brute_force(start, roll, blocked, whole_roll):
    def walks(path):
        for place in BOARD.neighbours[path[-1]] if len(path) <= roll else ():
            if place not in path and (isinstance(place, str) or place not in blocked):
                yield [*path, place]
                yield from () if isinstance(place, str) else walks([*path, place])

    every = list(walks([start]))
    whole = [path for path in every if len(path) == roll + 1 or isinstance(path[-1], str)]
    longest = [path for path in every if len(path) == max(map(len, every))] if not whole else []
    return {path[-1] for path in (whole or longest if whole_roll else every)}


def test_the_board_has_the_known_squares_doors_and_distances():
    assert (len(BOARD.squares), len(BOARD.doors)) == (188, 17)
    assert BOARD.starts == [(0, 16), (7, 23), (24, 14), (24, 9), (18, 0), (5, 0)]
    rooms = "Study", "Lounge", "Dining Room", "Kitchen", "Ballroom", "Conservatory", "Library"
    assert [steps_from(BOARD, "Hall")[room] for room in rooms] == [4, 8, 8, 19, 13, 20, 7]
    assert [steps_from(BOARD, (0, 16))[room] for room in rooms] == [21, 8, 10, 23, 19, 31, 18]


@pytest.mark.parametrize("rules", ["classic", "thesis"])
def test_moves_equal_brute_force_among_other_pawns(rules):
    rng = np.random.default_rng(0)
    for seed in range(150):
        start = BOARD.places[rng.integers(9 if seed % 4 == 0 else len(BOARD.places))]
        near = list(nx.bfs_tree(nx.Graph(BOARD.neighbours), start, depth_limit=3))
        near = [place for place in near[1:] if isinstance(place, tuple)]
        others = [near[index] for index in rng.permutation(len(near))[:5]]
        game = game_with(dict(zip(DECK.suspects, [start, *others], strict=False)), rules, seed)
        game.act(e.Roll())
        roll, blocked = sum(game.events[0].faces), set(game.places.values())
        ends = game.view(0).destinations
        assert set(ends) == ends_by_brute_force(start, roll, blocked, rules == "classic")
        if ends:
            game.act(e.Move(ends[seed % len(ends)]))
            path = game.events[-1].path
            assert nx.is_simple_path(nx.DiGraph(BOARD.neighbours), path)
            assert (path[0], path[-1]) == (start, ends[seed % len(ends)])
            assert len(path) <= roll + 1 and not blocked.intersection(path[1:-1])


def test_each_refused_move_names_its_rule():
    game = rolled({SCARLETT: (7, 16), MUSTARD: (6, 17)}, 4)
    refused(game, e.Move("Lounge"), "blocks the way")
    refused(game, e.Move((6, 17)), "Another pawn stands")
    refused(game, e.Move((7, 15)), "whole roll of 4")
    refused(game, e.Move("Kitchen"), "too far")
    refused(game, e.Move((10, 10)), "along the corridors")
    refused(game, e.EndTurn(), "must move")
    refused(game, e.Roll(), "once")
    refused(rolled({SCARLETT: "Hall"}, 5), e.Move("Hall"), "where you began")


def test_a_trapped_pawn_waits_and_a_hemmed_in_one_goes_as_far_as_it_can():
    trapped = rolled({SCARLETT: "Lounge", MUSTARD: (6, 17)}, 7)
    assert trapped.phase == "end"
    refused(trapped, e.Suggest(PLUM, "Rope"), "may not stay")
    hemmed_in = rolled({SCARLETT: (24, 9), MUSTARD: (23, 7)}, 9)
    assert hemmed_in.view(0).destinations == ((23, 8),)


def test_a_passage_a_suggestion_and_its_refutation():
    game = game_with({SCARLETT: "Study"})
    refused(game, e.Suggest(PLUM, "Rope"), "may not stay")
    game.act(e.TakePassage())
    refused(game, e.Suggest("Rope", PLUM), "Name a suspect")
    game.act(e.Suggest(GREEN, "Wrench"))
    assert (game.actor, game.places[GREEN], game.places["Wrench"]) == (2, "Kitchen", "Kitchen")
    refused(game, e.Show(PEACOCK), "that the suggestion names")
    refused(game, e.EndTurn(), "must be shown")
    game.act(e.Show("Wrench"))
    assert [game.view(seat).events[-1].shown for seat in range(3)] == ["Wrench", None, "Wrench"]
    refused(game, e.Suggest(PLUM, "Rope"), "one suggestion")
    game.act(e.Accuse(*DEAL.envelope))
    assert (game.winner, game.phase) == (0, "over")


@pytest.mark.parametrize(("place", "may"), [("Hall", True), ("Kitchen", False)])
def test_only_a_pawn_that_was_brought_in_may_suggest_without_moving(place, may):
    game = game_with({SCARLETT: "Study", MUSTARD: place})
    for action in e.TakePassage(), e.Suggest(MUSTARD, "Knife"), e.EndTurn():
        game.act(action)
    assert game.view(1).may(e.Suggest) == may
    assert game.view(1).may(e.Roll)


def test_naming_ones_own_pawn_gains_nothing():
    game = game_with({SCARLETT: "Study"})
    for action in e.TakePassage(), e.Suggest(SCARLETT, "Knife"), e.EndTurn():
        game.act(action)
    pass_turn(game)
    pass_turn(game)
    refused(game, e.Suggest(PLUM, "Rope"), "may not stay")


def test_a_wrong_accuser_clears_the_door_and_still_refutes_and_all_can_lose():
    game, wrong = game_with({SCARLETT: (6, 17), MUSTARD: "Study"}), e.Accuse(PLUM, "Rope", "Study")
    game.act(wrong)
    assert game.places[SCARLETT] == "Lounge"
    for action in e.TakePassage(), e.Suggest(SCARLETT, "Rope"), e.Show("Kitchen"), e.EndTurn():
        game.act(action)
    assert game.places[SCARLETT] == "Kitchen"
    game.act(wrong)
    assert (game.turn, game.round) == (1, 2)
    game.act(wrong)
    assert (game.phase, game.winner) == ("over", None)


def test_deals_have_the_right_shape_and_any_envelope():
    assert [len(hand) for hand in clue.Game(clue.Setup.of(4), 0).deal.hands] == [5, 5, 4, 4]
    assert [len(hand) for hand in clue.Game(clue.Setup.of(4, face_up=2), 0).deal.hands] == [4] * 4
    deals = [clue.Game(clue.Setup.of(3, "thesis"), seed).deal for seed in range(200)]
    assert {card for deal in deals for card in deal.envelope} == set(DECK.cards)
    for deal in deals:
        shapes = [[len(set(hand) & set(kind)) for kind in DECK.kinds] for hand in deal.hands]
        assert shapes == [[2, 1, 3], [1, 2, 3], [2, 2, 2]]


def test_a_game_with_other_names_is_saved_and_replayed(tmp_path):
    names = {"Suspects": ["Dr. Orchid", "Zoë", "Ann", "Bob"], "weapons": ["Axe", "Poison"]}
    (tmp_path / "e.json").write_text(json.dumps(names))
    setup = clue.Setup.of(4, edition=clue.load_edition(tmp_path / "e.json"), face_up=1)
    players = [clue.player_class("logician")(np.random.default_rng(seat)) for seat in range(4)]
    game = clue.play(clue.Game(setup, 5), players)
    clue.save_game(game, tmp_path / "g.json")
    again = clue.load_game(tmp_path / "g.json")
    assert (again.events, again.view(1)) == (game.events, game.view(1))
    assert game.winner is not None


def test_a_game_saved_in_format_1_opens(tmp_path):
    actions = [
        ["roll"],
        ["move", [8, 17]],
        ["end"],
        ["accuse", "Professor Plum", "Revolver", "Conservatory"],
    ]
    saved = {"format": 1, "seed": 7, "pawns": DECK.suspects[:3], "rules": "classic", "face_up": 0}
    (tmp_path / "g.json").write_text(json.dumps(saved | {"edition": {}, "actions": actions}))
    assert clue.load_game(tmp_path / "g.json").winner == 1
    (tmp_path / "g.json").write_text(json.dumps(saved | {"edition": {}, "actions": actions[1:]}))
    with pytest.raises(th.InputError, match=r"actions\[0\]: Roll the dice first"):
        clue.load_game(tmp_path / "g.json")
