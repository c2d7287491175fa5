"""Files and frames, to items, to row sets. Nothing here knows about pymoo."""
