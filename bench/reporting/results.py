"""Reads raw results, and compares Weft with its peers.

A row is a workload and a size. Each line of a file starts with its kind:

    machine DESCRIPTION                       starts the lines from one machine
    gpu NAME
    tool NAME_AND_VERSION
    missing PEER
    cost ROW BYTES OPERATIONS WORKING_SET compute-bound|other
    time PEER ROW SECONDS                     or a word, such as wrong, for the seconds
    first ROW SECONDS BYTES                   with an empty cache
    limit cpu|gpu operations - RATE
    limit cpu|gpu bandwidth WORKING_SET RATE
"""
from collections import defaultdict, namedtuple

SIZES = ("small", "large", "huge")

Cost = namedtuple("Cost", "bytes operations working_set")

# Weft, as the peer `own`, against the fastest of `peers`. The aims are ratios of their times.
Comparison = namedtuple("Comparison", "where against own peers mean_aim worst_aim")

COMPARISONS = (
    Comparison("CPU, Java", "the best of Aparapi and streams", "java",
               ("aparapi-jtp", "aparapi-pocl", "streams"), 5, 0.95),
    Comparison("CPU, C", "gcc OpenMP SIMD", "weft", ("openmp",), 5, 0.95),
    Comparison("CPU, C", "ISPC", "weft", ("ispc",), 2, 0.9),
    Comparison("GPU, Java, end to end", "Aparapi", "java-cuda", ("aparapi-gpu",), 2, 0.95),
    Comparison("GPU, data resident", "nvcc", "weft-cuda", ("nvcc",), 1.1, 0.9),
    Comparison("CPU, compute-bound", "Weft on one core", "weft", ("weft-1",), 13, None),
    Comparison("CPU, C", "OpenMP with -ffast-math", "weft", ("fast-math",), None, None),
    Comparison("CPU, C", "Weft without checks", "weft", ("unchecked",), None, None),
    Comparison("CPU, Java", "Weft's C", "java", ("weft",), None, None),
)


class Machine:
    """All that was measured on one machine."""

    def __init__(self, name):
        self.name = name
        self.gpu = None
        self.tools = set()
        self.missing = set()
        self.costs = {}  # by row
        self.times = defaultdict(dict)  # by peer and row
        self.failures = defaultdict(dict)  # words, by peer and row
        self.first_launches = {}  # seconds and bytes, by workload
        self.operation_rates = {}  # by device
        self.bandwidths = defaultdict(dict)  # by device and working set

    def add(self, kind, words):
        if kind == "gpu":
            self.gpu = " ".join(words)
        elif kind == "tool":
            self.tools.add(" ".join(words))
        elif kind == "missing":
            self.missing.update(words)
        elif kind == "cost":
            self.costs[tuple(words[:2])] = Cost(*map(float, words[2:5]))
        elif kind == "time":
            self.add_time(words[0], (words[1], words[2]), words[-1])
        elif kind == "first":
            keep(min, self.first_launches, words[0], (float(words[2]), int(words[3])))
        elif kind == "limit" and words[1] == "operations":
            keep(max, self.operation_rates, words[0], float(words[3]))
        elif kind == "limit":
            keep(max, self.bandwidths[words[0]], int(words[2]), float(words[3]))
        else:
            raise ValueError(kind)

    def add_time(self, peer, row, result):
        if result.isalpha():
            self.failures[peer][row] = result
        else:
            keep(min, self.times[peer], row, float(result))

    def time(self, peer, row):
        """None if there is none, or if any round failed."""
        return None if row in self.failures[peer] else self.times[peer].get(row)

    def rows(self, peer):
        return sorted({*self.times[peer], *self.failures[peer]},
                      key=lambda row: (row[0], SIZES.index(row[1])))

    def ratios(self, comparison):
        """By row, how many times as fast Weft is. A row that no peer could run is left out."""
        ratios = {}
        for row in self.rows(comparison.own):
            own = self.time(comparison.own, row)
            others = list(filter(None, (self.time(peer, row) for peer in comparison.peers)))
            if own and others:
                ratios[row] = min(others) / own
        return ratios

    def share_of_limit(self, device, peer, row):
        """The least time that the hardware allows over the time taken, and what sets it."""
        seconds, bandwidths = self.time(peer, row), self.bandwidths[device]
        if not seconds or not bandwidths:
            return None
        cost = self.costs[row]
        fitting = max((size for size in bandwidths if size <= cost.working_set),
                      default=min(bandwidths))
        bandwidth = max(rate for size, rate in bandwidths.items() if size >= fitting)
        least, limit = max((cost.bytes / bandwidth, "memory"),
                           (cost.operations / self.operation_rates[device], "arithmetic"))
        return least / seconds, limit


def keep(choose, values, key, value):
    values[key] = choose(value, values.get(key, value))


def read(paths):
    machines = {}
    for path in paths:
        machine = None
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if not line.strip():
                continue
            kind, *words = line.split()
            try:
                if kind == "machine":
                    name = " ".join(words)
                    machine = machines.setdefault(name, Machine(name))
                else:
                    machine.add(kind, words)
            except (AttributeError, IndexError, TypeError, ValueError):
                raise ValueError(f"{path}:{number}: not a line of results: {line}") from None
    return list(machines.values())
