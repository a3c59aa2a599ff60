"""What runs in the capped child processes. Nothing here imports Django."""
