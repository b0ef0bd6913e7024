"""Sensor models on disk: our own JSON, which also holds the nodes' roles, and BIF or XMLBIF."""

from pathlib import Path
from typing import Any, Literal

import numpy as np

from treasurehunt.documents import Section, json_bytes, read_document
from treasurehunt.errors import InputError
from treasurehunt.files import blaming, read_text, write_files
from treasurehunt.information.network import Network, Node
from treasurehunt.information.sensor import SensorModel


class _Node(Section):
    name: str
    states: list[str | int | bool]
    parents: list[str]
    table: list[Any]


class _Model(Section):
    version: Literal[1]
    hypothesis: str
    readings: list[str]
    mode: str | None = None
    bins: dict[str, list[float]] | None = None
    nodes: list[_Node]


def load_model(path: str | Path) -> SensorModel:
    """Read a model that `save_model` wrote."""
    with blaming(path):
        saved = read_document(Path(path), _Model)
        nodes = {}
        for node in saved.nodes:
            try:
                table = np.array(node.table, float)
            except (TypeError, ValueError):
                raise InputError(f"the table of {node.name} is not a block of numbers") from None
            nodes[node.name] = Node(tuple(node.states), tuple(node.parents), table)
        return SensorModel(Network(nodes), saved.hypothesis, saved.readings, saved.mode, saved.bins)


def save_model(model: SensorModel, path: str | Path, note: str = "") -> None:
    """Write a model, roles and all, as JSON."""
    write_files({Path(path): model_bytes(model, note)})


def model_bytes(model: SensorModel, note: str = "") -> bytes:
    nodes = [
        {"name": name, "states": node.states, "parents": node.parents, "table": node.table.tolist()}
        for name, node in model.network.nodes.items()
    ]
    roles = {"hypothesis": model.hypothesis, "readings": model.readings, "mode": model.mode}
    return json_bytes({"version": 1, "note": note, **roles, "bins": model.bins, "nodes": nodes})


def load_network(path: str | Path) -> Network:
    """Read a network from a BIF or XMLBIF file, or from a saved model."""
    suffix = Path(path).suffix.lower()
    if suffix == ".json":
        return load_model(path).network
    with blaming(path):
        if suffix not in (".bif", ".xml", ".xmlbif"):
            raise InputError("a network must be a .json, .bif or .xmlbif file")
        text = read_text(Path(path))
        from pgmpy.readwrite import BIFReader, XMLBIFReader  # Slow to import.

        try:
            model = (BIFReader if suffix == ".bif" else XMLBIFReader)(string=text).get_model()
        except Exception as error:  # pgmpy's readers fail in many ways.
            raise InputError(f"this is not a valid network: {error!r}") from None
        return Network.from_pgmpy(model)
