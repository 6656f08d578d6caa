"""The Maven spider and its parts."""
