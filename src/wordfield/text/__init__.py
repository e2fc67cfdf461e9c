"""The one text path: files to documents to tokens to an encoded `Corpus`."""
