"""Caps-Truth (Tao, Fan, Cao and Chang) and its rivals, which all find a truth among vectors."""
