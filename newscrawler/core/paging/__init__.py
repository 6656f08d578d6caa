"""What the pagers of lists and of stories have in common: labels, URLs and scripts."""
