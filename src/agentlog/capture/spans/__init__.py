"""Between spans and journal records: other instrumentations' spans in, a recording out."""
