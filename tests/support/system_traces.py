"""The packets of Android's and Linux's system traces."""
from support.protobuf import field, message, varint

RUNNABLE, SLEEPING, BLOCKED, DEAD = 0, 1, 2, 0x10


def packet(**fields):
    return field(1, message(_10=1, **fields))


def kernel(release):
    return packet(_45=message(_1=message(_3=release)))


def tree(processes, threads):
    return packet(_2=message(_1=[message(_1=pid, _3=name) for pid, name in processes.items()],
                             _2=[message(_1=tid, _2=name, _3=pid) for tid, (pid, name) in threads.items()]))


def bundle(cpu, *events, **fields):
    return packet(_1=message(_1=cpu, _2=list(events), **fields))


def event(time, tid, **payload):
    return message(_1=time, _2=tid, **payload)


def mark(time, tid, text):
    return event(time, tid, _3=message(_2=text + "\n"))


def switch(time, old, state, new):
    return event(time, old, _4=message(_2=old, _4=state, _6=new))


def waking(time, tid):
    return event(time, 0, _20=message(_2=tid))


def compact(switches, wakings=()):
    """Switches are (time, the outgoing thread's state, the incoming thread), and wakings (time, thread)."""
    def column(rows, index):
        values = [row[index] for row in rows]
        return b"".join(map(varint, values if index else [b - a for a, b in zip([0, *values], values)]))
    return message(_5="worker", _1=column(switches, 0), _2=column(switches, 1), _3=column(switches, 2),
                   _6=bytes(len(switches)), _7=column(wakings, 0), _8=column(wakings, 1), _11=bytes(len(wakings)))


def frame(cookie, start, end, jank):
    begin = packet(_8=start, _76=message(_4=message(_1=cookie, _2=cookie, _4=10, _5="Main", _9=jank)))
    return begin + (packet(_8=end, _76=message(_5=message(_1=cookie))) if end else b"")


def app_start():
    """Thread 11 of process 10 runs on CPU 0, sleeps, and runs on CPU 1, whose bundle comes first."""
    return (kernel("5.10.1")
            + bundle(1, mark(700, 11, "E|10"), _4=compact([(600, 0, 11), (900, BLOCKED, 0)], [(500, 11)]))
            + bundle(0, switch(100, 0, 0, 11), mark(150, 11, "B|10|draw|list"), switch(300, 11, SLEEPING, 0),
                     waking(1000, 11), event(400, 0, _11=message(_1=1_800_000, _2=3)))
            + tree({10: "com.example"}, {11: (10, "render")}) + frame(1, 100, 200, 1) + frame(2, 300, 900, 64))
