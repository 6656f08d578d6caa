"""The news spider and its parts."""
