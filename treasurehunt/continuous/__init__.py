"""Minimum time search by fixed-wing aircraft, with or without a leader (Lanillos 2013, 5.3)."""

from treasurehunt.continuous.model import Aircraft, FlightSearch
from treasurehunt.continuous.negotiation import Agreement, Channel, Negotiator, negotiate
from treasurehunt.continuous.planner import FlightPlan, plan_flight, steepest_descent
from treasurehunt.continuous.scenarios import scenario

__all__ = [
    "Agreement",
    "Aircraft",
    "Channel",
    "FlightPlan",
    "FlightSearch",
    "Negotiator",
    "negotiate",
    "plan_flight",
    "scenario",
    "steepest_descent",
]
