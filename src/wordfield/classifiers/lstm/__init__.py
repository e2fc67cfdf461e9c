"""The scorer that reads word order."""
