"""The networks: tensor in, tensor out."""
