"""The language server. Only this package knows pygls, URIs and position encodings."""
