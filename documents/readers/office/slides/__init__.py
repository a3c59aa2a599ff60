"""PowerPoint files, and the order in which any slide is read."""
