"""Several nodes on one MySQL database: who is alive, who follows which seeds, whose turn it is."""
