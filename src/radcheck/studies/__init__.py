"""Published studies, recomputed through the public library."""
