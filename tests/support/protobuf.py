"""Writing protobuf's wire format."""
import struct


def varint(value):
    value %= 1 << 64
    encoded = bytearray()
    while value > 127:
        encoded.append(value & 127 | 128)
        value >>= 7
    return bytes(encoded + bytes([value]))


def header(number, size):
    return varint(number << 3 | 2) + varint(size)


def field(number, value):
    if value is None:
        return b""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    value = value.encode() if isinstance(value, str) else value
    return header(number, len(value)) + value


def message(**fields):
    """A name is an underscore and the field's number. A list is a repeated field."""
    return b"".join(field(int(name[1:]), item) for name, value in fields.items()
                    for item in (value if isinstance(value, list) else [value]))
