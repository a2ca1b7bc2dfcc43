"""Caps-Truth (Tao, Fan, Cao and Chang), which finds a truth among the answers as vectors."""
