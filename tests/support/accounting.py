"""Checks that the steps of an exported run account for its ops."""

from typing import Any


def find_unaccounted(run: Any) -> str | None:
    """Plays the steps on the set of the input's ops, which must give the set of the output's. Returns what is wrong."""
    alive = {entry["op"]["id"] for entry in run["ops"] if "input" in entry["op"]}
    for step in run["steps"]:
        if step["rolledBack"]:
            continue
        created, erased, modified = ({op["id"] for op in step[key]} for key in ("created", "erased", "modified"))
        if created & alive or not erased | modified | {step["root"]["id"]} <= alive:
            return f"step {step['number']} touches an op that is not there, or creates one that is"
        alive -= erased
        alive |= created
    shown = {entry["op"]["id"]: entry for entry in run["ops"] if "output" in entry["op"]}
    if stray := alive ^ shown.keys():
        names = {entry["op"]["id"]: entry["op"]["name"] for entry in run["ops"]}
        return f"the steps and the output disagree on {names[min(stray)]} (op {min(stray)})"
    if not all(entry["origins"] or entry["originUnknown"] for entry in shown.values()):
        return "an op has no origin, and does not say so"
    return None
