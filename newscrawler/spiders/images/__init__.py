"""The picture spider and its parts."""
