"""Comparing a summary with its inputs, and taking its files apart."""
import gzip
import re

from support.protobuf import field

HEAD = b"sonde summary\n\x01"
SECTION, TALLY = 4, 5


def choices(sonde, command):
    """Options that between them ask for every report with every key."""
    listed = sonde.run(command, "--help").stdout.partition("\nReports:\n")[2].partition("\n\n")[0].splitlines()
    keys = {key for line in listed for key in line.partition("; --by ")[2].split(", ") if key}
    everything = ["-r", ",".join(line.split()[0] for line in listed), "--of", "*"]
    return [[], everything, *(["--by", key] for key in sorted(keys))]


def outcome(sonde, *arguments):
    """What the command gives, without the inputs in the commands that findings suggest."""
    result = sonde.run(*arguments, status=None)
    return result.returncode, re.sub(r'(sonde report [^"`\n]*) [^ "`\n]+', r"\1", result.stdout), result.stderr


def take_varint(data, at):
    value = shift = 0
    while data[at] >= 128:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def decode(data):
    fields, at = [], 0
    while at < len(data):
        tag, at = take_varint(data, at)
        value, at = take_varint(data, at)
        if tag & 7 == 2:
            value, at = data[at:at + value], at + value
        fields.append((tag >> 3, value))
    return fields


def encode(fields):
    return b"".join(field(number, value) for number, value in fields)


def parts(folder):
    return sorted(path for path in folder.glob("*.sonde-summary") if path.stem != "index")


def fields_of(part):
    return decode(gzip.decompress(part.read_bytes())[len(HEAD):])


def sections(part):
    return [decode(value) for number, value in fields_of(part) if number == SECTION]


def edit_sections(part, edit):
    """`edit` takes a section's fields, and returns them or None. The checksum is made right."""
    edited = [(number, encode(edit(decode(value)) or []) if number == SECTION else value)
              for number, value in fields_of(part)]
    part.write_bytes(gzip.compress(HEAD + encode(edited)))


def shapes(part):
    """The roles in each tally, by report, key and revision."""
    return {tuple(value for _, value in fields[:3]):
            [decode(value)[0][1] for number, value in fields if number == TALLY]
            for fields in sections(part)}
