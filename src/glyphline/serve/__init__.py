"""`glyphline serve`: REST, gRPC and a web page, over one pool of worker processes."""
