"""Reports: a document is laid out once, as a page, and then written in any format."""
