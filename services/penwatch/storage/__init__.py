"""What is kept: minute totals and episodes in SQLite, and snapshots in a folder."""
