"""Saved searches, and the one queue by which they and the health of seeds reach people."""
