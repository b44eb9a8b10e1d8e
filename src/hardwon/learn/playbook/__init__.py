"""The playbook: what a project's runs teach together, as derived notes.

`checks`, `mishaps` and `wishes` turn a run into sightings. `checks`, `traps` and `habits` turn a
topic's latest sightings into lines. `ledger` keeps the notes in step with the runs. `reading` only
reads them, and is all that a hook loads, so this file imports nothing.
"""
