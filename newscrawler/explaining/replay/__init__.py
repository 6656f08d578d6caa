"""Read kept pages again with today's rules and code, and mend the archive. No request is sent."""
