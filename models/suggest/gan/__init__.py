"""GradeGAN (Yan, He, Liu and Du) and its rivals. docs/suggest.md names our departures."""
