"""All settings. `params` reads params.yaml into the sections that the other modules define."""
