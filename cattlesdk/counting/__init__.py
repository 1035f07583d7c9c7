"""How many cattle are here."""
