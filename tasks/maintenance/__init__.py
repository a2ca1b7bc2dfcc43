"""Work on a workspace outside the stages, and the one adapter to DVC."""
