"""Write the bundled GPR and IR network: python scripts/make_sensor_network.py FILE"""

import sys

import treasurehunt as th
from demining.simulation.training import learn_network

TRIALS = 3_000_000

if __name__ == "__main__":
    note = f"Synthetic: learned from {TRIALS:,} simulated trials by scripts/make_sensor_network.py"
    th.save_model(learn_network(TRIALS), sys.argv[1], note)
