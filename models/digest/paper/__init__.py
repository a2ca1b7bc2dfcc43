"""TP-CCI (Rong and Ma): an agent learns to pick sentences for content, then for feeling."""
