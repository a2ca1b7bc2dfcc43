"""Themes: what reviews talk about, clause by clause, and with what feeling."""
