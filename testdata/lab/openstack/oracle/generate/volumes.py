"""Data volumes against their pools, and attachments against their volumes."""

import random

from .draft import LOCAL_DISK, Draft, flavor, hosts, servers

_RESOURCES = """
resource "openstack_blockstorage_volume_v3" "data" {{
  count = var.volumes

  name        = "data-${{count.index}}"
  size        = {size}
  volume_type = "{kind}"
}}

locals {{
  volume_ids = openstack_blockstorage_volume_v3.data[*].id
}}

resource "openstack_compute_volume_attach_v2" "data" {{
  count = var.nodes

  instance_id = openstack_compute_instance_v2.node[count.index].id
  volume_id   = {volume}
  multiattach = {flag}
}}
"""
_PAIRINGS = (
    "openstack_blockstorage_volume_v3.data[count.index % var.volumes].id",
    "element(local.volume_ids, count.index)",
)


def draw(dice: random.Random) -> Draft:
    nodes, size = dice.randint(2, 3), dice.choice((20, 30, 45))
    volumes = nodes + dice.choice((-1, 0, 0, 1))
    kind = dice.choice(("plain", "plain", "shared"))
    # With the flag on a plain volume, the provider would retry a conflict for ten minutes.
    flag = kind == "shared" and dice.random() < 0.75
    # One fault at a time: a volume that finds no pool would skip every attachment.
    sound = flag if kind == "shared" else volumes >= nodes
    room = volumes + (dice.choice((-1, 0, 1)) if sound else 0)
    first = dice.randint(0, room)
    pools = [
        {"name": f"pool{number}", "capacity_gb": count * size + dice.choice((1, size - 1))}
        for number, count in enumerate((first, room - first), 1)
    ]
    cloud = {
        "description": f"Random; {nodes} servers attach {volumes} {kind} volumes, and the pools hold {room}.",
        "hosts": hosts([16]), "flavors": [flavor("node", 2)], "pools": pools,
        "volume_types": [{"name": "plain"}, {"name": "shared", "extra_specs": {"multiattach": "<is> True"}}],
    }
    storage = _RESOURCES.format(size=size, kind=kind, volume=dice.choice(_PAIRINGS), flag=str(flag).lower())
    resources = servers("node", "var.nodes", '"node"', LOCAL_DISK) + storage
    return Draft(cloud, resources, {"nodes": nodes, "volumes": volumes})
