"""Messages between the judge and a child.

The judge is trusted, and sends pickles. The child is not: it sends floats or JSON, of capped size.
"""

import json
import pickle
import struct
from typing import IO, Any

import numpy as np

from radcheck.files import as_bytes

MOST_BYTES = 1 << 20

_HEADER = struct.Struct("<cI")
_FLOATS, _JSON = b"F", b"J"


class Garbled(Exception):
    """The child wrote something that is no message."""


def send_request(stream: IO[bytes], request: object) -> None:
    pickle.dump(request, stream)
    stream.flush()


def read_request(stream: IO[bytes]) -> Any:
    return pickle.load(stream)


def send_reply(stream: IO[bytes], reply: np.ndarray | dict[str, Any]) -> None:
    if isinstance(reply, np.ndarray):
        kind, payload = _FLOATS, reply.tobytes()
    else:
        kind, payload = _JSON, json.dumps(reply).encode()
    if len(payload) > MOST_BYTES:
        raise ValueError(f"the data take over {MOST_BYTES >> 20} MB")
    stream.write(_HEADER.pack(kind, len(payload)) + payload)
    stream.flush()


def read_reply(stream: IO[bytes]) -> np.ndarray | dict[str, Any]:
    """Raises EOFError if the child has gone."""
    kind, size = _HEADER.unpack(_exactly(stream, _HEADER.size))
    if kind not in (_FLOATS, _JSON) or size > MOST_BYTES:
        raise Garbled
    payload = _exactly(stream, size)
    try:
        reply = np.frombuffer(payload, np.float64) if kind == _FLOATS else json.loads(payload)
    except (ValueError, RecursionError):
        raise Garbled from None
    if not isinstance(reply, np.ndarray | dict):
        raise Garbled
    return reply


def text_in(reply: object, key: str) -> str:
    """A field that should be a short text, or "" if there is none."""
    value = reply.get(key, "") if isinstance(reply, dict) else None
    if not isinstance(value, str):
        raise Garbled
    return as_bytes(value[:1000]).decode()  # JSON can hold half of a character.


def _exactly(stream: IO[bytes], size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise EOFError
    return data
