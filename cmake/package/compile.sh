# Usage: sh compile.sh WEFT COUNT WORD...
# The compiler launcher of weft_add_kernels. The first COUNT words start the host's compiler, and
# the rest are its arguments.
weft=$1 count=$2
shift 2
WEFT_CC=
while [ "$count" != 0 ]; do
    WEFT_CC="$WEFT_CC $(printf '%s\n' "$1" | sed 's/[[:space:]"'\''\\]/\\&/g')"
    count=$((count - 1))
    shift
done
export WEFT_CC
exec "$weft" cc "$@"
