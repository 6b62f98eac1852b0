"""Nova's unified limits. They live in keystone, whose database a load does not reset."""

from . import layout
from .api import Client
from .config import Sections
from .identity import REGION


def replace(registered: dict[str, int], project: dict[str, int]) -> Sections:
    """Leaves only these limits, and returns the part of nova.conf that reads them."""
    admin = Client("admin", None)
    for kind in ("limits", "registered_limits"):
        for item in admin.get("keystone", f"/{kind}")[kind]:
            admin.delete("keystone", f"/{kind}/{item['id']}")
    if not registered:
        return {}
    service_id = admin.get("keystone", "/services?type=compute")["services"][0]["id"]
    nova = {"service_id": service_id, "region_id": REGION}
    admin.post("keystone", "/registered_limits", {"registered_limits": [
        nova | {"resource_name": name, "default_limit": limit} for name, limit in registered.items()
    ]})
    if project:
        demo = nova | {"project_id": Client("member", "demo").project_id}
        admin.post("keystone", "/limits", {"limits": [
            demo | {"resource_name": name, "resource_limit": limit} for name, limit in project.items()
        ]})
    return {"oslo_limit": {
        "endpoint_id": admin.get("keystone", f"/endpoints?service_id={service_id}")["endpoints"][0]["id"],
        "auth_type": "password", "auth_url": layout.url("keystone"), "system_scope": "all",
        "username": "reader", "password": layout.PASSWORD, "user_domain_id": "default",
    }}
