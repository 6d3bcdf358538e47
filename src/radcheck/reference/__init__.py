"""The statistics: arrays in, frozen results out. No files, printing or global random state."""
