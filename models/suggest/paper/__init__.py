"""GradeGAN (Yan, He, Liu and Du). docs/papers/gradegan.md names our departures."""
