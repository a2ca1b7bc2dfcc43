"""The baseline. Themes follow no paper."""
