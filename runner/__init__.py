"""Plans a run, plays its episodes, and records all that happens. It never grades."""
