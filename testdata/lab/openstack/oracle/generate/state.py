"""Changes to servers that exist: scaling, replacing in either order, and resizing."""

import random

from oslab.api import Json

from .draft import LOCAL_DISK, Draft, flavor, hosts, servers


def draw(dice: random.Random) -> Draft:
    change = dice.choice(("scale", "replace", "create-first", "resize"))
    existing = 1 if change == "resize" else dice.randint(1, 2)
    slots = [dice.randint(1, 2) for _ in range(2)]
    before: Json = {"nodes": existing, "release": 1, "flavor": "small"}
    cloud: Json = {"hosts": hosts([2 * count for count in slots]), "flavors": [flavor("small", 2), flavor("large", 4)]}
    room = sum(slots)
    if dice.random() < 0.3:
        room = min(room, existing + dice.randint(0, 1))
        cloud["quotas"] = {"nova": {"cores": 2 * room}}
    match change:
        case "scale":
            after = before | {"nodes": max(room + dice.choice((0, 1)), existing + 1)}
        case "resize":
            after = before | {"flavor": "large"}
        case "replace":
            after = before | {"release": 2, "nodes": dice.choice((existing, room, room + 1))}
        case _:
            after = before | {"release": 2}
    # Old and new exist together, and an old one that goes early makes room for the next.
    cloud["order_dependent"] = change == "create-first" and existing < room < 2 * existing
    cloud["description"] = f"Random; {change} from {before} to {after}, with room for {room} small servers."
    arguments = (
        LOCAL_DISK, 'user_data = "# release ${var.release}"',
        "lifecycle { create_before_destroy = true }" if change == "create-first" else "",
    )
    return Draft(cloud, servers("node", "var.nodes", "var.flavor", *arguments), after, before)
