"""How the publish stage cuts the tables into partitions, and writes those that changed."""
