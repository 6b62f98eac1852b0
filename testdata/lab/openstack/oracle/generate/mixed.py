"""Several flavors that compete for the same hosts."""

import functools
import random

from .draft import LOCAL_DISK, Draft, flavor, hosts, servers


def draw(dice: random.Random) -> Draft:
    capacities = [dice.choice((6, 8, 12)) for _ in range(dice.randint(2, 3))]
    sizes = dice.sample((1, 2, 3, 4, 6), dice.randint(2, 3))
    counts = dict.fromkeys(sizes, 1)
    aim = sum(capacities) * dice.choice((0.5, 0.7, 0.9, 1.1))
    while sum(size * count for size, count in counts.items()) < aim and sum(counts.values()) < 8:
        counts[dice.choice(sizes)] += 1
    wanted = tuple(sorted(size for size, count in counts.items() for _ in range(count)))
    cloud = {
        "description": f"Random; servers of {list(wanted)} cores on hosts of {capacities}.",
        "order_dependent": len(_outcomes(wanted, tuple(sorted(capacities)))) == 2,
        "hosts": hosts(capacities),
        "flavors": [flavor(f"c{size}", size) for size in sizes],
    }
    resources = "".join(servers(f"c{size}", f"var.c{size}", f'"c{size}"', LOCAL_DISK) for size in sizes)
    return Draft(cloud, resources, {f"c{size}": count for size, count in counts.items()})


@functools.cache
def _outcomes(wanted: tuple[int, ...], free: tuple[int, ...]) -> frozenset[bool]:
    """Whether all are placed, over every order and every choice of host."""
    outcomes: set[bool] = set() if wanted else {True}
    for index, size in enumerate(wanted):
        rest = wanted[:index] + wanted[index + 1:]
        if size > max(free):
            outcomes.add(False)
        for host, room in enumerate(free):
            if size <= room:
                outcomes |= _outcomes(rest, tuple(sorted((*free[:host], room - size, *free[host + 1:]))))
    return frozenset(outcomes)
