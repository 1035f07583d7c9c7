"""How big is this one."""
