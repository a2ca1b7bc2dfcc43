"""Prefect flows: order and reporting, no computation."""
