"""The archive: its tables, its queries and its JSON-lines files. Every call here blocks."""
