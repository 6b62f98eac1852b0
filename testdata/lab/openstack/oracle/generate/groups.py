"""Members of a server group, against the number and the size of the hosts."""

import random

from .draft import LOCAL_DISK, Draft, flavor, hosts, servers

_GROUP = """
resource "openstack_compute_servergroup_v2" "nodes" {{
  name     = "nodes"
  policies = ["{policy}"]
}}
"""
_STATIC_HINT = "scheduler_hints { group = openstack_compute_servergroup_v2.nodes.id }"
_DYNAMIC_HINT = """\
dynamic "scheduler_hints" {
    for_each = [openstack_compute_servergroup_v2.nodes]
    content { group = scheduler_hints.value.id }
  }"""


def draw(dice: random.Random) -> Draft:
    policy = dice.choice(("anti-affinity", "anti-affinity", "affinity", "soft-anti-affinity", "soft-affinity"))
    slots = [dice.choice((0, 1, 2, 2, 3)) for _ in range(dice.randint(1, 3))] + [dice.randint(1, 3)]
    usable = [count for count in slots if count]
    room = {"anti-affinity": len(usable), "affinity": max(usable)}.get(policy, sum(usable))
    nodes = max(room + dice.choice((-1, 0, 0, 1)), 1)
    # Members of a hard group race, and an affinity group may start on a host that is too small.
    racing = {"anti-affinity": nodes >= 3, "affinity": nodes > min(usable)}.get(policy, False)
    cloud = {
        "description": f"Random; {nodes} members with {policy} on hosts that hold {slots}.",
        "order_dependent": racing and nodes <= room,
        "hosts": hosts([2 * count + 1 for count in slots]),
        "flavors": [flavor("node", 2)],
    }
    members = servers("node", "var.nodes", '"node"', LOCAL_DISK, dice.choice((_STATIC_HINT, _DYNAMIC_HINT)))
    return Draft(cloud, _GROUP.format(policy=policy) + members, {"nodes": nodes})
