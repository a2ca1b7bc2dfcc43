"""The built-in remarks, and the rivals in GradeGAN's paper."""
