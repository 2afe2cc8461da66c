# The arithmetic that turns the benchmark's raw results into the published tables.
. "$(dirname "$0")/support/common.sh"

cat >first.txt <<END
machine Box, 2 cores
missing ispc
limit cpu operations - 1e9
limit cpu bandwidth 1024 8e9
limit cpu bandwidth 4096 2e9
cost sum small 4e6 1e3 2000 other
cost sum large 1e6 3e6 5000 other
time weft sum small 4e-3
time weft sum large 4e-3
time openmp sum small 1e-3
time openmp sum large 32e-3
time java sum small - 1e-3
time streams sum small - 9e-3
time aparapi-pocl sum small - 3e-3
time aparapi-jtp sum small - timeout
END
printf 'machine Box, 2 cores\ntime weft sum small 2e-3\n' >second.txt

exits 0 "$root/bench/report" first.txt second.txt
tr -s ' ' <log >tables
has '| gcc OpenMP SIMD | Box, 2 cores | 2 | 2.00x (5x) | 0.50x (0.95x): sum, small |' tables
has '| the best of Aparapi and streams | Box, 2 cores | 1, aparapi-jtp failed 1 | 3.00x (5x) |' tables
has '| ISPC | Box, 2 cores | 0 | missing: ispc |' tables
has '| sum | small | 2.00 ms | 0.50 | missing | 25.0% of memory |' tables
has '| sum | large | 4.00 ms | 8.00 | missing | 75.0% of arithmetic |' tables

# A wrong result in any round takes the row out, and says so.
echo 'time weft sum small wrong' >>second.txt
printf 'before\n<!-- summary -->\nstale\n<!-- end -->\nafter\n' >page.md
exits 0 "$root/bench/report" --update page.md first.txt second.txt
has '1, weft failed 1' page.md
has after page.md
lacks stale page.md
has 'geometric mean 8.00x' page.svg

echo 'time weft' >>second.txt
exits 1 "$root/bench/report" second.txt
has 'second.txt:4: not a line of results' log
