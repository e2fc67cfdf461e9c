"""The one table reader: every format becomes a `Table`."""
