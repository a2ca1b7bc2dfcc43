"""What methods train with: the context, the trainer, checkpoints, batches and layers."""
