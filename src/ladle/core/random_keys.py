"""Where every random number of a fit comes from."""

import hashlib


def random_key(seed: int, purpose: object) -> int:
    """Return an unrelated 64-bit key for each seed and purpose. A sweep's purpose is its number."""
    digest = hashlib.blake2b(f"{seed} {purpose}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)
