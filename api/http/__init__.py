"""The service: who may see what, the JSON API, metrics and webhooks."""
