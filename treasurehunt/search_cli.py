"""The `treasurehunt search` commands. Heavy libraries are imported once there is work for them."""

import math
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from treasurehunt import terminal
from treasurehunt.errors import InputError
from treasurehunt.files import asset, blaming, check_outputs, write_files
from treasurehunt.maps import numbers
from treasurehunt.terminal import option

app = terminal.make_app("Plan a search for a lost target.")
AIMS = {"let": "expected time", "dtr": "discounted detection", "detection": "detection"}
RESERVE = 0.2  # of the endurance
EXAMPLE_LAUNCH = "30.0,-40.0"


@app.command()
def grid(
    scenario: Annotated[Path, typer.Argument(metavar="SCENARIO.json", show_default=False)],
    objective: Annotated[str, option("NAME", "detection, let (expected time) or dtr.")] = "let",
    discount: Annotated[float, option("LAMBDA", "For dtr, per look.")] = 0.8,
    picture: terminal.Picture = None,
    seed: terminal.Seed = 0,
    time_limit: terminal.TimeLimit = None,
    effort: Annotated[float | None, terminal.EFFORT] = None,
    as_json: terminal.Json = False,
) -> None:
    """Plan the agents' paths on a grid."""
    with terminal.reporting() as progress:
        from treasurehunt import search_file

        search, kind = search_file.load_search(scenario), terminal.picture_kind(picture, scenario)
        from treasurehunt.search.objectives import Objective
        from treasurehunt.search.planner import plan_grid

        progress("Searching")
        aim = Objective(objective.strip().lower(), discount)  # type: ignore[arg-type]
        plan = plan_grid(search, aim, seed=seed, time_limit=time_limit, effort=effort)
        headline = (
            f"{plan.detection:.2%} chance of detection in "
            f"{terminal.counted(search.horizon, 'look')}; "
            f"expected time {plan.expected_time:.3f}."
        )
        if picture:
            from treasurehunt.drawing import plans, searches

            figure = searches.draw_grid_plan(search, plan.paths, headline)
            write_files({picture: plans.picture_bytes(figure, kind)})
    proof = (
        f"It scores {plan.value:.4g} for {AIMS[aim.name]}, and no plan more than {plan.bound:.4g}."
    )
    lines = [f"{headline} {f'No plan is better for {AIMS[aim.name]}.' if plan.optimal else proof}"]
    for agent, path in enumerate(plan.paths.tolist(), 1):
        lines.append(f"Agent {agent}: {' '.join(f'{row},{column}' for row, column in path)}")
    terminal.conclude(search_file.grid_plan_document(plan), lines, as_json)


@app.command()
def fly(
    prior: Annotated[
        str | None,
        typer.Argument(metavar="[PRIOR]", help="A GeoTIFF, polygons, or OpenDrift's .nc."),
    ] = None,
    last_known: Annotated[str | None, option("LAT,LON", "In place of a file.")] = None,
    spread: Annotated[float | None, option("METRES", "Its standard deviation each way.")] = None,
    launch: Annotated[str | None, option("LAT,LON", "Where the drones take off.")] = None,
    drones: Annotated[int | None, option("N", "How many there are; 1 unless given.")] = None,
    flight_range: Annotated[
        float | None, typer.Option("--range", metavar="METRES", help="Per drone, home included.")
    ] = None,
    endurance: Annotated[float | None, option("MINUTES", "Gives the range, less a fifth.")] = None,
    speed: Annotated[float, option("M/S", "Over the ground.")] = 10.0,
    sweep_width: Annotated[
        float | None, option("METRES", "The width that one pass covers.")
    ] = None,
    pod: Annotated[float, option("P", "The probability of detection in one pass.")] = 0.8,
    one_way: Annotated[bool, typer.Option("--one-way", help="Do not fly home.")] = False,
    turn_radius: Annotated[float, option("METRES", "For fixed wings: the tightest turn.")] = 0.0,
    no_fly: Annotated[list[str] | None, option("FILE", "Zones to keep out of; may repeat.")] = None,
    searched: Annotated[
        list[str] | None, option("FILE", "Tracks already searched; may repeat.")
    ] = None,
    searched_pod: Annotated[float | None, option("P", "For those tracks.")] = None,
    searched_width: Annotated[float | None, option("METRES", "For those tracks.")] = None,
    start_time: Annotated[str | None, option("TIME", "For particles: 2027-01-31T14:30Z.")] = None,
    altitude: Annotated[float | None, option("METRES", "Above launch; writes missions.")] = None,
    crs: Annotated[str | None, option("EPSG:N", "For files that declare no system.")] = None,
    out: Annotated[Path, option("DIR", "The folder for the results.")] = Path("sortie"),
    seed: terminal.Seed = 0,
    time_limit: terminal.TimeLimit = None,
    effort: terminal.Effort = 1.0,
    as_json: terminal.Json = False,
) -> None:
    """Plan drones' routes over real ground. With no prior, plans the bundled example."""
    with terminal.reporting() as progress:
        if not (prior or last_known):
            if launch and math.dist(*map(numbers.position, (launch, EXAMPLE_LAUNCH))) > 1:
                raise InputError("give a prior's file, or --last-known with its --spread")
            prior, no_fly = (
                str(asset("search/areas.geojson")),
                no_fly or [str(asset("search/no-fly.geojson"))],
            )
            launch, drones, sweep_width = launch or EXAMPLE_LAUNCH, drones or 3, sweep_width or 50.0
            flight_range = flight_range or (None if endurance else 12_000.0)
        if not launch or sweep_width is None or (flight_range is None) == (endurance is None):
            raise InputError("give --launch, --sweep-width, and either --range or --endurance")
        if bool(prior) == bool(last_known) or bool(last_known) != (spread is not None):
            raise InputError("give either a prior's file, or --last-known with its --spread")
        if searched and not (0 < (searched_pod or 0) <= 1 and 0 < (searched_width or 0) < 1e5):
            raise InputError(
                "--searched needs a --searched-width, and a --searched-pod from 0 to 1"
            )
        if altitude is not None and not 0 < altitude <= 10_000:
            raise InputError(f"--altitude is in metres above the launch point, not {altitude:g}")
        with blaming("--launch"):
            origin = numbers.position(launch)

        progress("Reading the prior")
        from treasurehunt import prior_files, sortie_files
        from treasurehunt.flight.fleet import Fleet
        from treasurehunt.flight.planner import plan_sortie
        from treasurehunt.maps.frame import LocalFrame
        from treasurehunt.maps.sources import Source

        metres = (
            (1 - RESERVE) * 60 * (endurance or 0) * speed if flight_range is None else flight_range
        )
        fleet, frame = (
            Fleet(
                1 if drones is None else drones,
                metres,
                sweep_width,
                pod,
                speed,
                one_way,
                turn_radius,
            ),
            LocalFrame(*origin),
        )
        inputs = filter(None, [prior, *(no_fly or ()), *(searched or ())])
        check_outputs(
            [out / name for name in sortie_files.FILES], [Source.named(n).path for n in inputs]
        )
        if prior:
            given = prior_files.load_prior(prior, frame, metres / speed, _time(start_time), crs)
        else:
            with blaming("--last-known"):
                given = prior_files.around(numbers.position(last_known or ""), spread or 0, frame)
        if tracks := [
            line for name in searched or () for line in prior_files.load_tracks(name, frame, crs)
        ]:
            given = given.after_tracks(tracks, searched_width or 0, searched_pod or 0)
        zones = prior_files.load_zones(no_fly or (), frame, crs)
        options: dict[str, Any] = {"seed": seed, "time_limit": time_limit, "effort": effort}
        sortie = plan_sortie(given.belief, fleet, zones, **options, progress=progress)
        progress("Writing the results")
        found = sortie_files.figures(sortie, zones)
        notes = [
            *given.notes,
            *sortie_files.write_sortie(sortie, found, given.raster, zones, frame, altitude, out),
        ]
    lines = [*sortie_files.summary(found, fleet.drones), *notes]
    terminal.conclude(found | {"notes": notes[:-1], "out": str(out)}, lines, as_json)


@app.command()
def track(
    scenario: Annotated[Path | None, typer.Argument(metavar="[SCENARIO.json]")] = None,
    fusion: Annotated[
        str,
        typer.Option(
            "--filter", metavar="NAME", help="particle, information, discard or no-delay."
        ),
    ] = "particle",
    strategy: Annotated[
        str, option("NAME", "surround, maximum-slope, minimum-entropy or non-detection.")
    ] = "surround",
    gif: Annotated[Path, option("FILE", "Where to save the animation.")] = Path("track.gif"),
    watch: terminal.Watch = False,
    seed: terminal.Seed = 0,
    as_json: terminal.Json = False,
) -> None:
    """Simulate a team that tracks a target by ranges that arrive late. It has an example."""
    with terminal.reporting() as progress:
        from treasurehunt import chase_file, tracking
        from treasurehunt.drawing import tracks

        scenario = scenario or asset("search/chase.json")
        chase = chase_file.load_chase(scenario)
        terminal.check_animation(watch, gif, [scenario])
        progress("Tracking")
        done = tracking.track(chase, fusion.strip().lower(), strategy.strip().lower(), seed)
    terminal.animate(lambda: tracks.frames(done), tracks.PER_SECOND, False, gif)
    found = chase_file.track_document(done)
    lines = [
        f"The track is {'lost' if done.lost else 'held'}: the error is {found['final_error']:.2f} "
        f"after {terminal.counted(chase.steps, 'step')}, and {found['rms_error']:.2f} RMS.",
        f"Its mean normalised error is {found['mean_normalised_error']:.2f}, where 2 "
        "means that it knows its error.",
        f"Of {terminal.counted(found['measurements'], 'measurement')}, {found['late']:,} came late "
        f"and {found['dropped']:,} were dropped.",
        f"The animation is in {gif}",
    ]
    terminal.conclude(found, lines, as_json)
    terminal.animate(lambda: tracks.frames(done), tracks.PER_SECOND, watch, None)


def _time(text: str | None) -> datetime | None:
    """A time with no zone is in UTC, as OpenDrift's are."""
    try:
        time = datetime.fromisoformat(text.strip()) if text else None
    except ValueError:
        raise InputError(
            f'--start-time: "{text}" is not a time such as 2027-01-31T14:30Z'
        ) from None
    return time and (time if time.tzinfo else time.replace(tzinfo=UTC))
