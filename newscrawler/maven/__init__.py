"""Maven repositories: their listings, layout and checksums, and the local copy."""
