"""The results as Markdown tables, whose columns also line up in a terminal."""
from statistics import geometric_mean

from .results import COMPARISONS

GROWN = "grown_"

# For each section: Weft's name as a peer, the others, and the device whose limits apply.
DETAILS = {
    "c": ("weft", ("openmp", "ispc", "fast-math", "unchecked", "weft-1"), "cpu"),
    "java": ("java", ("streams", "aparapi-jtp", "aparapi-pocl", "weft"), None),
    "cuda": ("weft-cuda", ("nvcc",), "gpu"),
    "java-gpu": ("java-cuda", ("aparapi-gpu",), None),
}


def table(head, rows):
    if not rows:
        return ""
    widths = [max(map(len, column)) for column in zip(head, *rows)]
    lines = (head, ["-" * width for width in widths], *rows)
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def figure(number):
    return f"{number:,.{2 if number < 10 else 1 if number < 100 else 0}f}"


def duration(seconds):
    return f"{figure(seconds * 1e6)} µs" if seconds < 1e-3 else f"{figure(seconds * 1e3)} ms"


def size_in_bytes(count):
    return f"{count >> 10} KiB" if count < 1 << 20 else f"{count >> 20} MiB"


def hardware_of(machine, own):
    return machine.gpu or "no GPU" if own.endswith("cuda") else machine.name


def ratio_and_aim(ratio, aim):
    return f"{figure(ratio)}x" + (f" ({aim}x)" if aim else "")


def summary_row(machine, comparison):
    ratios = machine.ratios(comparison)
    missing = [peer for peer in (comparison.own, *comparison.peers)
               if peer in machine.missing and not machine.times[peer]]
    start = [comparison.where, comparison.against, hardware_of(machine, comparison.own)]
    if not ratios and missing:
        return [*start, "0", f"missing: {', '.join(missing)}", ""]
    if not ratios:
        was_run = machine.rows(comparison.own) and any(map(machine.rows, comparison.peers))
        return [*start, "0", "failed", ""] if was_run else None
    worst = min(ratios, key=ratios.get)
    remarks = [f"{peer} missing" for peer in missing]
    remarks += [f"{peer} failed {len(machine.failures[peer])}"
                for peer in (comparison.own, *comparison.peers) if machine.failures[peer]]
    return [*start, ", ".join([str(len(ratios)), *remarks]),
            ratio_and_aim(geometric_mean(ratios.values()), comparison.mean_aim),
            f"{ratio_and_aim(ratios[worst], comparison.worst_aim)}: {', '.join(worst)}"]


def summary(machines):
    rows = []
    for comparison in COMPARISONS:
        found = list(filter(None, (summary_row(machine, comparison) for machine in machines)))
        rows += [row for row in found if row[3] != "0"] or found[:1]
    return table(["Where", "Against", "On", "Rows", "Geometric mean (aim)", "Worst (aim)"], rows)


def detail_row(machine, own, peers, device, row):
    seconds = machine.time(own, row)
    cells = [*row, duration(seconds) if seconds else machine.failures[own][row]]
    for peer in peers:
        other = machine.time(peer, row)
        cells.append(figure(other / seconds) if other and seconds else
                     machine.failures[peer].get(row, "" if machine.times[peer] else "missing"))
    if machine.bandwidths[device]:
        share = machine.share_of_limit(device, own, row)
        cells.append(f"{figure(100 * share[0])}% of {share[1]}" if share else "")
    return cells


def details(machine, own, peers, device):
    peers = [peer for peer in peers if machine.rows(peer) or peer in machine.missing]
    head = ["Workload", "Size", own, *peers] + ["Limit"] * bool(machine.bandwidths[device])
    rows = [detail_row(machine, own, peers, device, row) for row in machine.rows(own)]
    return rows and f"On {hardware_of(machine, own)}:\n\n{table(head, rows)}"


def first_launches(machine):
    def order(name):
        return (int(name[len(GROWN):]) if name.startswith(GROWN) else 0, name)

    rows = [[name, duration(seconds), size_in_bytes(peak)]
            for name, (seconds, peak) in sorted(machine.first_launches.items(),
                                                key=lambda item: order(item[0]))]
    return rows and f"On {machine.name}:\n\n{table(['Kernel', 'First launch', 'Memory'], rows)}"


def limits_of(machine, device):
    if device not in machine.operation_rates:
        return ["", ""]
    rates = sorted(machine.bandwidths[device].items())
    return [f"{figure(machine.operation_rates[device] / 1e9)} G/s",
            ", ".join(f"{figure(rate / 1e9)} GB/s over {size_in_bytes(size)}"
                      for size, rate in (rates[0], rates[len(rates) // 2], rates[-1]))]


def hardware(machines):
    rows = []
    for machine in machines:
        rows.append([machine.name, ", ".join(sorted(machine.tools)), *limits_of(machine, "cpu")])
        if machine.gpu:
            rows.append([machine.gpu, "in that machine", *limits_of(machine, "gpu")])
    return table(["Hardware", "Tools", "Operations", "Bandwidth"], rows)


def sections(machines):
    """Each section's text by its name; empty where nothing was measured."""
    def for_each_machine(make, *arguments):
        return "\n\n".join(filter(None, (make(machine, *arguments) for machine in machines)))

    return {"hardware": hardware(machines),
            **{name: for_each_machine(details, *columns) for name, columns in DETAILS.items()},
            "compile": for_each_machine(first_launches),
            "summary": summary(machines)}
