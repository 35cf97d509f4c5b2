# Reads `nm -A -P -g` of object files, and prints "CALLER CALLEE" for each file that uses another's function.
# Data does not count: a table of hooks, adapters or descriptors is how a lower layer reaches a higher one.
{
    sub(/^.*\.dir\//, "", $1)
    sub(/\.o:$/, "", $1)
}
$3 == "T" { definer[$2] = $1 }
$3 == "U" { uses[$1 " " $2] }

END {
    for (use in uses) {
        split(use, parts, " ")
        if (parts[2] in definer) print parts[1], definer[parts[2]]
    }
}
