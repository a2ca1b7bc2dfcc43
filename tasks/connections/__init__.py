"""Where reviews come from and tables go to: inboxes, databases and exports."""
