"""DSSE. A signature covers its payload's type, so it cannot be passed off as another kind's."""

from evalledger.ledger.crypto.keys import Signer, Verifier
from evalledger.ledger.format.canonical import Fact


class Signature(Fact, frozen=True):
    keyid: str
    sig: bytes


class Envelope(Fact, frozen=True, rename="camel"):
    payload_type: str
    payload: bytes
    signatures: tuple[Signature, ...]


def pae(payload_type: bytes, payload: bytes) -> bytes:
    return b"DSSEv1 %d %b %d %b" % (len(payload_type), payload_type, len(payload), payload)


def seal(payload_type: str, payload: bytes, signer: Signer) -> Envelope:
    signature = signer.sign(pae(payload_type.encode(), payload))
    return Envelope(payload_type, payload, (Signature(signer.verifier.id, signature),))


def is_sealed_by(envelope: Envelope, verifier: Verifier) -> bool:
    message = pae(envelope.payload_type.encode(), envelope.payload)
    # `keyid` is only a hint, so every signature is tried.
    return any(verifier.verify(message, signature.sig) for signature in envelope.signatures)
