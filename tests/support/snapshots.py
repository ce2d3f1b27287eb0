"""Memory snapshots as PyTorch's allocator writes them."""
import pickle

START_US = 1_700_000_000_000_000
LIBRARY = "/env/lib/python3.11/site-packages/torch/nn/modules/linear.py"


class Allocator:
    """Each event comes a microsecond after the last."""

    def __init__(self, reserved=1 << 20):
        self.history, self.live, self.reserved, self.frames = [], {}, reserved, {}
        self.next_address = 1 << 46

    def stack(self, line, file="/app/train.py"):
        places = [("??", 0, "torch::unwind::unwind()"), (LIBRARY, 125, "forward"), (file, line, "step"),
                  ("/app/train.py", 99, "<module>")] if line else []
        return [self.frames.setdefault(place, dict(zip(("filename", "line", "name"), place))) for place in places]

    def add(self, action, size, line=0, **more):
        self.history.append({"action": action, "size": size, "stream": 0, "time_us": START_US + len(self.history),
                             "frames": self.stack(line), **more})

    def alloc(self, size, line):
        self.next_address += 1 << 30
        self.live[self.next_address] = size, line
        self.add("alloc", size, line, addr=self.next_address)
        return self.next_address

    def free(self, address):
        size, _ = self.live.pop(address)
        self.add("free_requested", size, 77, addr=address)
        self.add("free_completed", size, 77, addr=address)

    def reserve(self, size):
        self.reserved += size
        self.add("segment_alloc", size, addr=1)

    def snapshot(self, first=0, times=True):
        """`first` entries are lost, as with max_entries."""
        blocks = [{"address": address, "size": size + 512, "requested_size": size, "state": "active_allocated",
                   "frames": self.stack(line)} for address, (size, line) in self.live.items()]
        blocks.append({"address": 8, "size": 512, "requested_size": 300, "state": "inactive", "frames": []})
        history = [{key: value for key, value in entry.items() if times or key != "time_us"}
                   for entry in self.history[first:]]
        return {"segments": [{"device": 1, "address": 8, "total_size": self.reserved, "segment_pool_id": (0, 0),
                              "is_expandable": False, "blocks": blocks}],
                "device_traces": [[], history], "allocator_settings": {"garbage_collection_threshold": 0.0}}

    def pickled(self, protocol=4, **options):
        return pickle.dumps(self.snapshot(**options), protocol)


def training(steps=4, leak=0):
    """Weights at line 10, a state made in the first step at line 30, and activations at line 20."""
    allocator = Allocator()
    allocator.alloc(1000, 10)
    for step in range(steps):
        activations = [allocator.alloc(size, 20) for size in (100, 200, 200, 400)]
        if leak:
            allocator.alloc(leak, 25)
        if not step:
            allocator.alloc(2000, 30)
        for address in activations:
            allocator.free(address)
    return allocator
