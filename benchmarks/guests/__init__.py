"""The machine's benchmark programs. For each, an input of about a given number of instructions, and
the output that Python works out for it.
"""

import json
import math
import random
import struct
from pathlib import Path

import numpy as np

MASK = 2**32 - 1
MOST_WORDS = 3 << 20


def source(name):
    return Path(__file__).with_name(f"{name}.c")


def sort(instructions):
    count = max(int(instructions / (6.45 * math.log2(instructions / 64))), 2)
    words = np.random.default_rng(0).integers(2**32, size=count, dtype=np.uint32)
    total = (np.sort(words) * np.arange(1, count + 1, dtype=np.uint32)).sum(dtype=np.uint32)
    return struct.pack("<I", count) + words.tobytes(), struct.pack("<I", total)


def json_lines(instructions):
    draw = random.Random(0)

    def order(number):
        items = [
            {
                "sku": f"{draw.getrandbits(40):x}",
                "price": draw.randrange(10**5) / 100,
                "gift": False,
            }
            for _ in range(draw.randrange(1, 5))
        ]
        note = draw.choice([None, 'Ring twice, and ask for "Zoë".\n', "Leave it at the door."])
        return {"id": number, "balance": draw.randint(-999, 999), "note": note, "items": items}

    def totals(value):
        if isinstance(value, dict):
            value = [part for pair in value.items() for part in pair]
        if isinstance(value, list):
            return sum(map(totals, value), np.array([1, 0, 0]))
        whole = int(value) if type(value) in (int, float) else 0
        return np.array([1, whole, len(value) if isinstance(value, str) else 0])

    orders = [order(number) for number in range(max(instructions // 10_300, 1))]
    text = "".join(f"{json.dumps(each)}\n" for each in orders)
    return text.encode(), sum(map(totals, orders)).astype("<u4").tobytes()


def bigint(instructions):
    draw = random.Random(0)
    modulus, base = draw.getrandbits(1024) | 1 << 1023 | 1, draw.getrandbits(1023)
    bits = max(instructions // 47_000 - 2, 1)
    exponent = draw.getrandbits(bits)
    numbers = b"".join(x.to_bytes(128, "little") for x in (modulus, 2**2048 % modulus, base))
    power = pow(base, exponent, modulus)
    return numbers + exponent.to_bytes(-(-bits // 8)), power.to_bytes(128, "little")


def memory(instructions):
    words, seed = min(instructions // 8, MOST_WORDS), 1
    steps = (instructions - 5 * words) // 13
    table = [(seed + 0x9E3779B9 * (i + 1)) & MASK for i in range(words)]
    x = table[-1]
    for _ in range(steps):
        seen = table[at := x * words >> 32]
        table[at] = seen ^ x
        x ^= x << 13 & MASK
        x = ((x ^ x >> 17) + seen) & MASK
    return struct.pack("<3I", words, steps, seed), struct.pack("<I", x)


WORKLOADS = {"sort": sort, "json": json_lines, "bigint": bigint, "memory": memory}
