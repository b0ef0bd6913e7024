import json
import os
import subprocess
import sys

import pygame
import pytest
from screens import User

import clue_game as clue
from clue_game.events import Accusation, Suggestion
from clue_game.gui import mansion, pieces, style
from clue_game.gui.launch import open_assist, open_game
from clue_game.gui.review import Review
from clue_game.gui.start import Start
from clue_game.gui.table import Table
from clue_game.hindsight import first_certain

EDITION = clue.load_edition()
DECK = EDITION.deck
HAND = "Colonel Mustard", "Rope", "Kitchen", "Library", "Study", "Dining Room"


@pytest.fixture
def sit(tmp_path, monkeypatch):
    """Opens a window, closing any that is open, and gives its user."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("CLUE_GAME_DATA", str(tmp_path))
    users = []

    def close():
        for user in users:
            user.send(pygame.QUIT)
            user.window.run()
        users.clear()
        pygame.display.init()
        pygame.event.clear()

    def sit(opening=open_game, keyboard=False, **options):
        close()
        users.append(User(opening(EDITION, **options), keyboard))
        return users[0]

    yield sit
    close()


def begin(user, players=3):
    for suspect in DECK.suspects[1:players]:
        user.press((suspect, "Easy"))
    user.press("New game")
    user.next_decision()
    return user.scene.match.game


def press_all(user, *names):
    for name in names:
        user.press(name)
    user.wait()


@pytest.mark.parametrize(("players", "keyboard"), [(3, False), (3, True), (6, False), (6, True)])
def test_following_the_hints_wins_a_game(sit, tmp_path, players, keyboard):
    user = sit(keyboard=keyboard, seed=1, size=(1280, 720) if keyboard else (1500, 1000))
    game = begin(user, players)
    user.play_out()
    assert (game.winner, len(game.setup.pawns)) == (0, players)
    (finished,) = tmp_path.iterdir()
    assert clue.load_game(finished).events == game.events

    review = user.scene
    assert review.story[0].bits[0] > 5 > review.story[-1].bits[0]
    known = first_certain(review.story, 0)
    assert known is None or clue.Belief(known.view.notes).best_guess == (game.deal.envelope, 1)
    press_all(user, "First", "Next")
    assert review.at == 1
    user.press("Play again")
    assert "Resume game" not in user.window.ui.widgets


def test_a_wrong_accusation_can_be_cancelled_and_then_watched_to_the_end(sit):
    user = sit(seed=2)
    game = begin(user)
    user.play_out(until=lambda: any(event.by == 0 for event in game.view(0).notes.suggestions))
    user.next_decision()
    if user.scene.prompts.dialog:
        user.press(("dialog", "OK"))
        user.next_decision()
    asked, actions = game.events[-1].cards, len(game.actions)
    press_all(user, "Accuse")
    assert tuple(user.scene.prompts.dialog.chosen) == asked
    press_all(user, ("dialog", "Accuse"), ("dialog", "Cancel"))
    assert len(game.actions) == actions and user.scene.pace.my_move

    own = ("card", game.deal.hands[0][0])
    press_all(user, "Accuse", own, ("dialog", "Accuse"), ("dialog", "Yes, accuse"))
    user.press(("dialog", "Watch the rest"))
    user.play_out()
    assert isinstance(user.scene, Review)
    assert game.out == {0} and game.winner in (1, 2)


def test_quitting_and_resuming_loses_nothing(sit):
    user = sit(seed=4)
    game = begin(user, 6)
    user.play_out(until=lambda: game.round == 2 and user.scene.pace.my_move)
    cell = next(name for name in user.window.ui.widgets if name[0] == "cell")
    press_all(user, cell, cell)
    events = list(game.events)

    user = sit()
    press_all(user, "Resume game")
    assert user.scene.match.game.events[: len(events)] == events
    assert user.scene.match.marks == {cell[1:]: 2}
    user.play_out()
    assert isinstance(user.scene, Review)


def test_what_is_not_allowed_is_explained(sit):
    user = sit(seed=1)
    begin(user)
    user.press("Suggest")
    assert "must be in a room" in user.window.notice
    user.press("Roll")
    user.next_decision()
    user.press(("place", "Conservatory"))
    assert "too far" in user.window.notice


def test_the_arrows_reach_every_destination_and_notepad_cell(sit):
    user = sit(seed=1)
    begin(user)
    user.key(pygame.K_r)
    user.next_decision()
    ui, reached = user.window.ui, [user.window.ui.focus]
    for name in reached:
        for key in pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_DOWN:
            ui.focus = name
            ui.handle(pygame.Event(pygame.KEYDOWN, key=key, mod=0), 1)
            reached += [ui.focus] * (ui.focus not in reached)
    assert set(reached) == {name for name, widget in ui.widgets.items() if widget.focusable}


@pytest.mark.parametrize("change", [{"format": 2}, {"players": ["person", "os:system", "csp"]}, {}])
def test_a_damaged_save_is_reported_and_kept(sit, tmp_path, change):
    clue.save_game(clue.Game(clue.Setup.of(3), 0), tmp_path / "game.json", ["person", "csp", "csp"])
    text = json.dumps(json.loads((tmp_path / "game.json").read_text()) | change)
    text = text if change else text[:50]
    (tmp_path / "game.json").write_text(text)
    user = sit()
    press_all(user, "Resume game")
    assert isinstance(user.scene, Start) and "cannot be opened" in user.window.notice
    assert [path.read_text() for path in tmp_path.glob("*damaged*")] == [text]


def test_a_new_game_keeps_the_unfinished_one_which_can_be_opened(sit, tmp_path):
    user = sit(seed=11)
    begin(user)
    user = sit(seed=12)
    begin(user)
    (kept,) = tmp_path.glob("*unfinished*")
    user = sit(saved=kept)
    assert isinstance(user.scene, Table) and user.scene.match.game.seed == 11
    assert sorted(clue.load_game(path).seed for path in tmp_path.glob("*unfinished*")) == [11, 12]


def test_every_room_holds_all_twelve_pieces_apart():
    for room in DECK.rooms:
        spots = mansion.slots(EDITION, room)[:12]
        assert {(int(y), int(x)) for x, y in spots} <= set(mansion.floor_of(EDITION, room))
        assert len(set(spots)) == 12


@pytest.mark.parametrize("keyboard", [False, True])
def test_the_companion_records_edits_and_points_out_an_impossible_entry(sit, tmp_path, keyboard):
    user, asked = sit(open_assist, keyboard), ("Professor Plum", "Knife", "Hall")
    user.press("Done")
    assert "holds 6 cards" in user.window.notice
    user.press("Rename cards")
    user.press(("card", 2))
    if keyboard:  # Enter has moved on to the next field.
        user.send(pygame.KEYDOWN, key=pygame.K_TAB, mod=pygame.KMOD_SHIFT)
    user.type("Dr. Orchid")
    press_all(user, "My hand", *(("card", DECK.number[card]) for card in HAND), "Done")
    cards = [("card", card) for card in asked]
    press_all(user, *cards, ("answer", 1), ("shown", "Knife"), "Add")
    press_all(user, ("by", 2), *cards, ("answer", -1), "Add")
    assert user.scene.found.impossible == 1
    press_all(user, ("entry", 1), ("answer", 1), "Save")
    press_all(user, *cards, "It was a wrong accusation", "Add")
    press_all(user, ("entry", 2), ("by", 1), "Insert before", ("entry", 3), "Remove")
    assert user.scene.found.impossible is None

    notes = clue.load_record(tmp_path / "table.json")
    assert (notes.hand, notes.deck.suspects[2]) == (HAND, "Dr. Orchid")
    events = Suggestion(0, asked, 1, "Knife"), Suggestion(2, asked, 1), Accusation(1, asked, False)
    assert notes.events == events
    assert sit(open_assist).scene.notes == notes


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be told that it has no display")
def test_with_no_display_the_command_says_so():
    keep = {
        k: v for k, v in os.environ.items() if not ("DISPLAY" in k or k[:4] in ("SDL_", "XDG_"))
    }
    command = [sys.executable, "-c", "from clue_game.cli import app; app([])"]
    result = subprocess.run(command, env=keep, capture_output=True, text=True, timeout=120)
    assert (result.returncode, "no display" in result.stderr) == (2, True)


def test_my_pawn_is_marked_and_earlier_suggestions_are_listed(sit, monkeypatch):
    user, tokens, texts = sit(seed=2), [], []
    game = begin(user)
    user.play_out(until=lambda: len(game.view(0).notes.suggestions) > 1)
    user.next_decision()
    token, text = pieces.token, user.window.ui.text
    monkeypatch.setattr(pieces, "token", lambda *given: tokens.append(given[0]) or token(*given))
    monkeypatch.setattr(user.window.ui, "text", lambda *a, **k: texts.append(a[0]) or text(*a, **k))
    user.scene.draw(user.window.ui)
    assert tokens.count("YOU") == 1
    assert {style.brief(event.cards) for event in game.view(0).notes.suggestions[-2:]} < set(texts)
