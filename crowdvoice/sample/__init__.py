"""The bundled sample, and the loopback site from which the spiders collect it."""
