"""From files and texts to word ids, as plain data. Nothing here knows a Corpus."""
