"""The work lifecycle. Files hold intent, the journal holds facts, and the rest is computed."""
