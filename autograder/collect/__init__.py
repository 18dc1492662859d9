"""Bring work into `submitted/`, from the exchange, a folder, or a Moodle or Canvas zip."""
