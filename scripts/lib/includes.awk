# Fails on an include that runs against the layers. A folder of sim/ may include models/, itself and the
# folders before it in `order`, except that the engine never sees input/. models/ includes only itself, and no
# library for files or formats. A folder in `ground` includes none of its siblings. A header opens with a comment.
BEGIN {
    count = split("spec input engine record study output learn commands serve cli", order, " ")
    for (i = 1; i <= count; i++) rank["sim/" order[i]] = i
    rank["models"] = 0
    ground["models"] = "models/base/"
    ground["sim/input"] = "sim/input/document/"
    ground["sim/output"] = "sim/output/formats/"
}

function layer(path, parts) {
    split(path, parts, "/")
    return parts[1] == "sim" ? "sim/" parts[2] : parts[1]
}

function refuse(why) {
    printf "%s:%d: %s\n", FILENAME, FNR, why
    failed = 1
}

FNR == 1 {
    from = layer(FILENAME)
    if (!(from in rank)) refuse(from " is not among the layers in scripts/lib/includes.awk")
    if (FILENAME ~ /\.h$/ && !/^\/[*\/]/) refuse("expected a comment with the header's concept and guarantees")
}

/^[ \t]*#[ \t]*include/ && (from in rank) {
    split($0, pieces, /["<>]/)
    header = pieces[2]
    to = layer(header)
    if (header ~ /\.\./ || ($0 ~ /include[ \t]*"/ && !(to in rank)))
        refuse("includes " header ", expected a path from the project's root into models/ or sim/")
    else if ((to in rank) && (rank[to] > rank[from] || (from == "sim/engine" && to == "sim/input")))
        refuse(from " must not include " to)
    else if (to == from && (from in ground) && index(FILENAME, ground[from]) == 1 && index(header, ground[from]) != 1)
        refuse(ground[from] " must not include the rest of " from)
    else if (from == "models" && header ~ /^(lua|lauxlib|yaml|jansson|csv|gio\/|glib\/gstdio|unistd|fcntl)/)
        refuse("models must not include " header)
}

END { exit failed }
