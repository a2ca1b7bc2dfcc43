"""Our method: a fine-tuned multilingual transformer, and a quick student of it."""
