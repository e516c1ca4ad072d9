"""Finding what an importer reads, and saving what comes of it."""
