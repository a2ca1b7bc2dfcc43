"""What an opinion means, as vectors that lie close together where two make the same point."""
