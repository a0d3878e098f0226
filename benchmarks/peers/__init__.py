"""Drivers for the peers. They run in the peers' own virtual environment."""
