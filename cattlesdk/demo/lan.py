"""Opens the page to phones on the farm's network."""

import os
import secrets
import socket
from ipaddress import ip_address

import psutil
import segno

USER = "farm"


def lan_address() -> str:
    """A private one only, so that a server's public address is never opened by this option."""
    up = [each for name, each in psutil.net_if_addrs().items() if psutil.net_if_stats()[name].isup]
    addresses = [
        ip_address(each.address) for card in up for each in card if each.family == socket.AF_INET
    ]
    private = [
        str(each)
        for each in addresses
        if each.is_private and not (each.is_loopback or each.is_link_local)
    ]
    if not private:
        raise ValueError("This computer has no address on a private network.")
    # Routers hand out 192.168 most often, and container bridges take 172.
    return min(private, key=lambda each: (not each.startswith("192.168."), each.startswith("172.")))


def password() -> str:
    return os.environ.get("CATTLE_PASSWORD") or "".join(
        secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(12)
    )


def invite(url: str, secret: str) -> None:
    segno.make(url, micro=False).terminal(compact=True)
    print(
        f"On a phone, scan the code or open {url}\nUser: {USER}\nPassword: {secret}",
        flush=True,
    )
