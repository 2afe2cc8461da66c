# Reads lines of "peer workload size group seconds", and prints each peer's best time as a table.
# `peers` names the columns. Each ratio is a peer's time over the first peer's.

function duration(seconds) {
    if (seconds < 1e-3)
        return sprintf("%.2f us", seconds * 1e6)
    return sprintf("%.2f ms", seconds * 1e3)
}

function print_row(row,    p, ratio) {
    printf "%-22s %11s", row, duration(best[row, peer[1]])
    for (p = 2; p <= peer_count; p++) {
        if (!((row, peer[p]) in best)) {
            printf " %11s %7s", "missing", ""
            continue
        }
        ratio = best[row, peer[p]] / best[row, peer[1]]
        printf " %11s %6.2fx", duration(best[row, peer[p]]), ratio
        log_sum[p] += log(ratio)
        if (!counted[p]++ || ratio < worst[p])
            worst[p] = ratio
    }
    print ""
}

function print_summary(title, is_mean,    p) {
    printf "%-22s %11s", title, ""
    for (p = 2; p <= peer_count; p++) {
        if (counted[p])
            printf " %11s %6.2fx", "", is_mean ? exp(log_sum[p] / counted[p]) : worst[p]
        else
            printf " %19s", ""
    }
    print ""
}

function print_group(group,    p, r) {
    printf "\n%-22s %11s", toupper(group), peer[1]
    for (p = 2; p <= peer_count; p++) {
        printf " %11s %7s", peer[p], ""
        log_sum[p] = counted[p] = 0
    }
    print ""
    for (r = 1; r <= row_count; r++)
        if (group_of[rows[r]] == group)
            print_row(rows[r])
    print_summary("  geometric mean", 1)
    print_summary("  worst", 0)
    for (p = 2; p <= peer_count; p++)
        if (peer[p] == "unchecked" && counted[p])
            printf "  checks cost %.1f%%\n", 100 * (exp(-log_sum[p] / counted[p]) - 1)
}

BEGIN {
    peer_count = split(peers, peer, " ")
}

{
    row = $2 " " $3
    if (!((row, $1) in best) || $5 + 0 < best[row, $1])
        best[row, $1] = $5 + 0
    if ($1 == peer[1] && !(row in group_of)) {
        rows[++row_count] = row
        group_of[row] = $4
        if (!seen[$4]++)
            groups[++group_count] = $4
    }
}

END {
    for (g = 1; g <= group_count; g++)
        print_group(groups[g])
    print "\nA ratio above 1 means that Weft is faster.\n"
}
