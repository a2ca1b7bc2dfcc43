"""GradeGAN (Yan, He, Liu and Du). docs/suggest.md names our departures."""
