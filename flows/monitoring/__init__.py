"""What tells the owner how runs went: records, problems, notifications and artifacts."""
