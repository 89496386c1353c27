"""One file a task: its network, batches, loss and validation."""
