"""C2SP tlog-witness: others cosign checkpoints, so history cannot be rewritten unseen."""
