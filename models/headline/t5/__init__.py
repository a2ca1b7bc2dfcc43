"""A small pretrained T5, fine-tuned on the titles."""
