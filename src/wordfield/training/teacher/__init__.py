"""Distilling a sentence encoder into static vectors."""
