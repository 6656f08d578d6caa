"""The images spider's reading of a page: its pictures, its links, and a copy that runs nothing."""
