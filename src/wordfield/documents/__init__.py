"""A collection of documents: search, duplicates and topics."""
