"""The least XSpace that gives reports what trace JSON cannot: a device's peaks, and events stored as sums."""
from support.protobuf import field

STATS = ["flops", "bytes_accessed", "peak_teraflops_per_second", "peak_hbm_bw_gigabytes_per_second"]


def stats(number, **values):
    return b"".join(field(number, field(1, STATS.index(name) + 1) + field(2 if isinstance(value, float) else 3, value))
                    for name, value in values.items())


def tpu(teraflops, gigabytes, *events, flops, size):
    """One op, "dot". Each event is (microseconds, None), or (microseconds, runs) for a sum."""
    line = field(1, 1) + field(2, "XLA Ops")
    for i, (length, runs) in enumerate(events):
        line += field(4, field(1, 1) + (field(5, runs) if runs else field(2, i * 10**9)) + field(3, length * 10**6))
    op = field(1, 1) + field(2, "dot") + stats(5, flops=flops, bytes_accessed=size)
    names = b"".join(field(5, field(1, i) + field(2, field(1, i) + field(2, name))) for i, name in enumerate(STATS, 1))
    peaks = stats(6, peak_teraflops_per_second=teraflops, peak_hbm_bw_gigabytes_per_second=gigabytes)
    return field(1, field(2, "/device:TPU:0") + field(3, line) + field(4, field(1, 1) + field(2, op)) + names + peaks)
