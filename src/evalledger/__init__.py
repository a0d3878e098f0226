"""Run agents through evaluations and keep evidence that anyone can re-verify."""

__version__ = "0.1.0.dev0"
