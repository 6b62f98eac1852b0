"""Adds many hosts to a loaded cloud, to measure what reading them costs.

They are rows in Placement's and Nova's databases. No compute service runs for
them, so a server that is sent to one never starts.
"""

import uuid
from typing import Any

import pymysql

from . import database
from .api import Client
from .layout import LabError

Row = dict[str, Any]
_PREFIX = "crowd"


def add(hosts: int, full: int) -> None:
    """Copies the cloud's first host, and gives all the memory of `full` copies to another project."""
    if not 0 <= full <= hosts:
        raise LabError("--full must be between 0 and --hosts")
    with database.connect() as connection, connection.cursor(pymysql.cursors.DictCursor) as cursor:
        if cursor.execute("SELECT 1 FROM nova.compute_nodes WHERE host LIKE %s", (f"{_PREFIX}%",)):
            raise LabError("the cloud has a crowd already: load a scenario first")
        model = _Model(cursor)
        providers = [model.copy(f"{_PREFIX}{number:04}") for number in range(1, hosts + 1)]
        connection.commit()
    if full:
        _take_memory(providers[:full])


class _Model:
    """The rows of one host, without its nested providers, aggregates and use."""

    def __init__(self, cursor: pymysql.cursors.DictCursor) -> None:
        self.cursor = cursor
        if not cursor.execute("SELECT * FROM nova.compute_nodes WHERE deleted = 0 ORDER BY id LIMIT 1"):
            raise LabError("the cloud has no host to copy: load a scenario first")
        self.node: Row = cursor.fetchall()[0]
        (self.service,) = self._rows("nova.services", "host", self.node["host"])
        (self.mapping,) = self._rows("nova_api.host_mappings", "host", self.node["host"])
        (self.provider,) = self._rows("placement.resource_providers", "uuid", self.node["uuid"])
        self.parts = {
            table: self._rows(table, "resource_provider_id", self.provider["id"])
            for table in ("placement.inventories", "placement.resource_provider_traits")
        }

    def copy(self, name: str) -> str:
        """Returns the new provider's UUID."""
        provider = str(uuid.uuid4())
        self._insert("nova.services", self.service, host=name, uuid=str(uuid.uuid4()))
        self._insert("nova_api.host_mappings", self.mapping, host=name)
        self._insert("nova.compute_nodes", self.node, host=name, hypervisor_hostname=name, uuid=provider, running_vms=0)
        key = self._insert("placement.resource_providers", self.provider, name=name, uuid=provider)
        self.cursor.execute("UPDATE placement.resource_providers SET root_provider_id = id WHERE id = %s", (key,))
        for table, rows in self.parts.items():
            for row in rows:
                self._insert(table, row, resource_provider_id=key)
        return provider

    def _rows(self, table: str, column: str, value: object) -> list[Row]:
        self.cursor.execute(f"SELECT * FROM {table} WHERE {column} = %s", (value,))
        return list(self.cursor.fetchall())

    def _insert(self, table: str, row: Row, **changes: object) -> int:
        values = {column: value for column, value in (row | changes).items() if column != "id"}
        assignments = ", ".join(f"`{column}` = %s" for column in values)
        self.cursor.execute(f"INSERT INTO {table} SET {assignments}", tuple(values.values()))
        return self.cursor.lastrowid


def _take_memory(providers: list[str]) -> None:
    admin, owner = Client("admin", "admin"), Client("admin", "other").project_id
    memory = admin.get("placement", f"/resource_providers/{providers[0]}/inventories/MEMORY_MB")
    left = int((memory["total"] - memory["reserved"]) * memory["allocation_ratio"])
    while left > 0:
        amount = min(left, memory["max_unit"])
        left -= amount
        admin.post("placement", "/allocations", {
            str(uuid.uuid4()): {
                "allocations": {provider: {"resources": {"MEMORY_MB": amount, "VCPU": 1}}},
                "project_id": owner, "user_id": owner, "consumer_generation": None, "consumer_type": "INSTANCE",
            }
            for provider in providers
        })
