import re
import runpy
from pathlib import Path

import pytest

import clue_game
import treasurehunt
from treasurehunt import continuous, search, tracking

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
run_examples = runpy.run_path(str(ROOT / "scripts/make_pictures.py"))["run_examples"]


def test_the_readme_measures_the_dry_target_only(tmp_path):
    plan = run_examples(PAGES[0], tmp_path)["plan"]
    assert plan.skipped == {"B": "costs more than it gives"}


@pytest.mark.parametrize("page", PAGES[1:], ids=lambda page: page.stem)
def test_examples_run_and_draw_the_pictures_that_are_shown(page, tmp_path):
    run_examples(page, tmp_path)
    assert all(f"(images/{picture.name})" in page.read_text() for picture in tmp_path.glob("*.png"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / link).exists()


@pytest.mark.parametrize("package", [treasurehunt, search, continuous, tracking, clue_game])
def test_every_public_name_is_in_the_api_page(package):
    words = set(re.findall(r"`(\w+)", (ROOT / "docs/api.md").read_text(encoding="utf-8")))
    assert not set(package.__all__) - words


def test_the_papers_page_points_at_code_that_exists():
    paths = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs/papers.md").read_text(encoding="utf-8"))
    assert paths and not [
        p for p in paths if not any((f / p).exists() for f in (ROOT, ROOT / "treasurehunt"))
    ]
