"""What users bring: files, folders, iterables, tables, word lists and event logs."""
