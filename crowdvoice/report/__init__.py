"""The report: static pages made from the published tables, which load nothing from outside."""
