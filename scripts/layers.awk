# Checks that includes respect the layers:
# - a folder includes only itself and folders of a lower rank, so the subsystems never include one another;
# - the core's private headers stay in the core, and the inspector, the program and the examples use public headers
#   alone;
# - a third-party header is included only in the folders that own it.

BEGIN {
    layer_count = split("base frame gorna runtime telemetry math world assets environment gpu draw platform " \
                        "render,shadow,physics,audio,animation,ui inspector engine cli,examples", layers, " ")
    for (layer = 1; layer <= layer_count; layer++) {
        for (i = split(layers[layer], names, ","); i > 0; i--) {
            rank[names[i]] = layer
        }
    }

    # The folder of each public header that is not named after one.
    home["pool"] = home["slots"] = home["lane"] = home["agent"] = "frame"
    home["core"] = "runtime"
    home["scene"] = "world"
    home["mesh"] = home["material"] = home["asset_store"] = home["model"] = home["sound"] = "assets"
    home["input"] = "platform"
    home["khora"] = "engine"

    owners["^(webgpu/|webgpu\\.h|wgpu\\.h)"] = "gpu draw render shadow physics animation ui examples"
    owners["^SDL3/"] = "platform examples"
    owners["^Jolt/"] = "physics"
    owners["^jansson"] = "telemetry"
    owners["^(simdjson|draco/|meshoptimizer|png\\.h|libdeflate|jpeglib|jerror|turbojpeg|webp/|sndfile)"] = "assets"
    owners["^(ft2build|freetype/)"] = "ui"
}

function complain(message) {
    printf "%s:%d: %s\n", FILENAME, FNR, message
    failed = 1
}

function folder_of_header(path, name) {
    name = path
    sub(/.*\//, "", name)
    sub(/\.h$/, "", name)
    if (name in home) {
        return home[name]
    }
    if (!(name in rank)) {
        complain("add " path " to scripts/layers.awk, with its folder")
    }
    return name
}

function check_order(target) {
    if (target != folder && target in rank && rank[target] >= rank[folder]) {
        complain(folder " may not include " header ", which belongs to " target)
    }
}

function check_private(target) {
    target = header
    sub(/^(\.\.\/)+(src\/)?/, "", target)
    if (!sub(/\/.*/, "", target) || !(target in rank) || target == folder) {
        return
    }
    if (FILENAME !~ /^src\// || folder == "inspector" ||
        (rank[target] <= rank["runtime"] && rank[folder] > rank["runtime"])) {
        complain(header " is private; use the public headers")
    } else {
        check_order(target)
    }
}

function check_third_party(pattern) {
    for (pattern in owners) {
        if (header ~ pattern && !index(" " owners[pattern] " ", " " folder " ")) {
            complain(header " is for these folders alone: " owners[pattern])
        }
    }
}

FNR == 1 {
    split(FILENAME, parts, "/")
    folder = parts[1] == "src" ? parts[2] : parts[1] == "include" ? folder_of_header(FILENAME) : parts[1]
    if (parts[1] == "src" && !(folder in rank)) {
        complain("add src/" folder " to scripts/layers.awk")
    }
}

folder in rank && /^[ \t]*#[ \t]*include[ \t]*["<]/ {
    split($0, quoted, /["<>]/)
    header = quoted[2]
    if (header ~ /^khora\//) {
        # The core's public headers are one API, which all of the core implements.
        if (rank[folder_of_header(header)] > rank["runtime"]) {
            check_order(folder_of_header(header))
        }
    } else {
        check_private()
        check_third_party()
    }
}

END {
    exit failed
}
