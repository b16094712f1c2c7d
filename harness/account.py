"""The one account of a server that the harness starts."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path

from bioblend.galaxy import GalaxyInstance

EMAIL = "admin@example.org"


@dataclass(frozen=True)
class Account:
    url: str
    key: str
    password: str


def admin_account(url: str, bootstrap_key: str, folder: Path) -> Account:
    """Create the account at a Galaxy's first start, and keep its secrets for the next."""
    record = folder / "account.json"
    if not record.exists():
        users = GalaxyInstance(url, bootstrap_key).users
        password = secrets.token_hex(8)
        user = users.create_local_user("admin", EMAIL, password)
        record.write_text(json.dumps({"key": users.create_user_apikey(user["id"]), "password": password}))
    return Account(url, **json.loads(record.read_text()))
