"""The nodes of the GPR and IR networks: those of Table 6.1 in Cai 2008, and a few more."""

MINE, CLUTTER = "mine", "clutter"
MISS_COST = 20.0  # false alarms that a missed mine is as bad as, unless the user says otherwise
DEPTHS = ("surface", "shallow-buried", "buried", "deep-buried")
SIZES = ("small", "medium", "large", "extra-large")
SHAPES = ("cylinder", "box", "sphere", "long-slender", "irregular")
METALS = ("none", "low", "high")
GPR_MODES = ("depth-search", "resolution-search", "anti-ground-bounce")

FEATURES = {"depth": DEPTHS, "size": SIZES, "shape": SHAPES, "metal": METALS}
GROUND = {
    "soil_moisture": ("dry", "wet", "saturated"),
    "soil_composition": ("very-sandy", "sandy", "high-clay", "clay", "silt"),
    "soil_uniformity": ("yes", "no"),
    "vegetation": ("no-vegetation", "sparse", "dense"),
}
SKY = {"weather": ("clear", "overcast", "raining"), "illumination": ("low", "medium", "high")}
IR_READINGS = {"ir_seen": ("yes", "no"), "ir_size": SIZES, "ir_shape": SHAPES}
GPR_READINGS = {f"gpr_{name}": states for name, states in FEATURES.items()}
STATES: dict[str, tuple[str, ...]] = {
    "class": (MINE, CLUTTER),
    "kind": ("anti-tank", "anti-personnel", "ordnance", CLUTTER),
    "gpr_mode": GPR_MODES,
    "ir_mode": ("surface-mine", "shallow-buried-mine"),
    "gpr_signal": ("poor", "fair", "good"),
    "ir_contrast": ("none", "poor", "fair", "good"),
    **FEATURES,
    **GROUND,
    **SKY,
    **IR_READINGS,
    **GPR_READINGS,
}

# The edges of the states that stand for numbers. A number on an edge belongs to the lower state.
DEPTHS_CM, SIZES_CM, MOISTURES = (0, 1, 12, 60, 1000), (0, 13, 24, 40, 1000), (0, 10, 40, 100)
BINS = {
    "gpr_depth": DEPTHS_CM,
    "gpr_size": SIZES_CM,
    "ir_size": SIZES_CM,
    "soil_moisture": MOISTURES,
}
