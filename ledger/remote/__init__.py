"""The other end of the service: a producer that sends events, and an auditor that fetches them."""
