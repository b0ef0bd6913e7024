"""What the radar and the infrared camera read. docs/simulator.md gives sources and assumptions."""

import numpy as np

from demining.nodes import DEPTHS_CM, SHAPES, SIZES_CM
from demining.simulation.population import Population, binned
from treasurehunt.arrays import Floats, Ints

# By GPR mode: depth search, resolution search, and against ground bounce.
GIGAHERTZ = np.array([0.8, 1.8, 2.2])
SYSTEM_DB = np.array([52.0, 45.0, 33.0])  # the echo of a metal plate on the surface, over noise
GATING_DB = np.array([0.0, 0.0, 14.0])
CONDUCTIVITY = np.array([4.0, 12.0, 220.0, 130.0, 50.0])  # mS/m at 30% water, by soil
REFLECTION_DB = np.array([-13.0, -8.0, 0.0])  # by metal content
BOUNCE_DB, UNEVEN_DB, PLANTS_DB = -28.0, 9.0, np.array([0.0, 3.0, 7.0])
ANTENNA_CM = 30.0  # above the ground
SIGNAL_DB = (6.0, 16.0)  # where the signal turns fair, and good

# By IR mode: the second flies higher and averages longer.
PIXEL_CM, NOISE_K = np.array([3.0, 6.0]), np.array([0.22, 0.11])
PEAK_K, DAMPING_CM, BLIND_BELOW_CM = 6.0, 7.0, 12.0
CLOUD, COVER = np.array([1.0, 0.55, 0.25]), np.array([1.0, 0.7, 0.3])
CONTRAST = (2.0, 5.0, 12.0)  # times the noise: where an object is seen, fair and good


def permittivity(water: Floats) -> Floats:
    """Topp's curve, for the share of water by volume."""
    return 3.03 + 9.3 * water + 146 * water**2 - 76.7 * water**3


def attenuation(conductivity: Floats, dielectric: Floats) -> Floats:
    """dB/m one way in a soil of low loss, for mS/m."""
    return 1.69 * conductivity / np.sqrt(dielectric)


def radar(p: Population, mode: Ints, rng: np.random.Generator) -> Population:
    """A look at each object in its mode."""
    depth, size, water, count = p["depth_cm"], p["size_cm"], p["water"], len(mode)
    dielectric, frequency = permittivity(water), GIGAHERTZ[mode]
    wavelength = 30 / frequency / np.sqrt(dielectric)
    conductivity = CONDUCTIVITY[p["soil_composition"]] * (water / 0.3) ** 1.3
    conductivity += 220 * water * frequency**2  # Water's own relaxation.
    echo = (
        REFLECTION_DB[p["metal"]]
        + 20 * np.log10(np.minimum(size / 30, 1) * np.minimum(2 * size / wavelength, 1))
        - 40 * np.log10(1 + depth / ANTENNA_CM)
        - 2 * attenuation(conductivity, dielectric) * depth / 100
    )
    # The surface's own echo masks what lies within about a wavelength of it.
    bounce = BOUNCE_DB + UNEVEN_DB * p["soil_uniformity"] + PLANTS_DB[p["vegetation"]]
    bounce = bounce - GATING_DB[mode] - 8.7 * depth / wavelength
    noise = 10 * np.log10(10 ** (bounce / 10) + 10 ** (-SYSTEM_DB[mode] / 10))
    signal = echo - noise + rng.normal(0, 3, count)
    doubt = np.minimum(10 ** (-signal / 20), 1.5)
    blur = wavelength / 4
    read_depth = depth * rng.lognormal(0, 0.1 + 0.4 * doubt) + blur * doubt * rng.normal(
        0, 1, count
    )
    read_size, read_shape = _outline(p, blur, doubt, rng)
    read_metal = np.rint(p["metal"] + rng.normal(0, 0.25 + 0.8 * doubt)).clip(0, 2)
    return {
        "gpr_mode": mode,
        "gpr_signal": np.searchsorted(SIGNAL_DB, signal),
        "gpr_depth": binned(read_depth, DEPTHS_CM),
        "gpr_size": read_size,
        "gpr_shape": read_shape,
        "gpr_metal": read_metal.astype(np.int64),
    }


def infrared(p: Population, rng: np.random.Generator) -> Population:
    """One pass over all the objects. The size and shape of those not seen are mere guesses."""
    depth, size, mode = p["depth_cm"], p["size_cm"], p["ir_mode"]
    warmth = 0.25 + 0.75 * np.maximum(np.cos((p["hour"] - 15) * np.pi / 12), 0) ** 2
    kelvin = PEAK_K * warmth * CLOUD[p["weather"]] * COVER[p["vegetation"]] * (1 - p["water"])
    kelvin *= np.exp(-depth / DAMPING_CM) * size / np.hypot(size, PIXEL_CM[mode] + depth)
    ratio = kelvin * rng.lognormal(0, 0.4, len(size)) / NOISE_K[mode] * (depth <= BLIND_BELOW_CM)
    contrast = np.searchsorted(CONTRAST, ratio)
    read_size, read_shape = _outline(p, PIXEL_CM[mode] + depth / 2, 2 / np.maximum(ratio, 1.3), rng)
    return {
        "ir_contrast": contrast,
        "ir_seen": (contrast == 0).astype(np.int64),
        "ir_size": read_size,
        "ir_shape": read_shape,
    }


def _outline(
    p: Population, blur: Floats, doubt: Floats, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """The size and shape that a blurred, noisy image gives."""
    coarse, count = np.minimum(blur / p["size_cm"], 1), len(blur)
    size = p["size_cm"] * rng.lognormal(0, 0.08 + 0.4 * coarse + 0.6 * doubt)
    right = rng.random(count) < 0.97 * np.exp(-1.5 * coarse - 1.5 * doubt)
    return binned(size, SIZES_CM), np.where(
        right, p["shape"], rng.integers(len(SHAPES), size=count)
    )
