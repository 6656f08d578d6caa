"""Crawls blogs that real publishing programs have made from posts whose answers are known."""
