class Refused(Exception):
    """A well-formed entry that the desk cannot accept. Raise it before changing anything."""


def refuse_if(condition, reason):
    if condition:
        raise Refused(reason)
