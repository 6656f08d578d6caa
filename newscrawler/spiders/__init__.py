"""The spiders, and the parts that they share."""
