"""An article passes through these in turn: images, jsonlines, database."""
