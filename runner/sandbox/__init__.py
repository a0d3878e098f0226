"""The bubblewrap sandbox. Nothing said from inside it is a verdict."""
