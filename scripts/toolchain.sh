# shellcheck shell=bash
# Installs environment.yml in the user's cache folder, and puts it on the path.

cache=${KHORA_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/khora}
environment_file=${root:?}/environment.yml

micromamba_version=2.9.0-0
micromamba_sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3
micromamba_releases=${KHORA_MICROMAMBA_RELEASES:-https://github.com/mamba-org/micromamba-releases/releases/download}

# Nothing that was downloaded is run, or kept, before its checksum has matched.
fetch_micromamba() {
    local program=$1
    local url=$micromamba_releases/$micromamba_version/micromamba-linux-64
    local partial=$program.partial
    mkdir -p "$(dirname "$program")"
    note "fetching $url"
    if command -v curl >/dev/null; then
        curl --fail --silent --show-error --location --retry 2 --output "$partial" "$url"
    else
        wget --no-verbose --tries=3 --output-document="$partial" "$url"
    fi || {
        rm -f "$partial"
        fail "could not download $url with curl or wget; installing micromamba, mamba or conda yourself also works"
    }
    if [[ $(sha256sum <"$partial") != "$micromamba_sha256  -" ]]; then
        rm -f "$partial"
        fail "$url does not have the expected checksum, $micromamba_sha256"
    fi
    chmod +x "$partial"
    mv "$partial" "$program"
}

# create_environment PREFIX FILE
create_environment() {
    local fetched=$cache/micromamba-$micromamba_version/micromamba
    local installer
    installer=$(type -P micromamba || type -P mamba || type -P conda || printf '%s' "$fetched")
    if [[ $installer == "$fetched" ]]; then
        [[ -x $fetched ]] || fetch_micromamba "$fetched"
        # Ours keeps its downloads in our cache too.
        local -x MAMBA_ROOT_PREFIX=$cache/mamba
    fi
    # The variables stand for --yes, which older versions of `conda env create` refuse.
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$installer" env create --quiet --prefix "$1" --file "$2" >&2 ||
        fail "$installer could not install $2"
}

# conda writes the prefix into gcc's specs as it is, where a space would end the argument.
escape_spaces_in_specs() {
    local specs text
    for specs in "$1"/lib/gcc/*/*/conda.specs; do
        if [[ -f $specs && $1 == *" "* ]]; then
            text=$(cat "$specs" && echo .)
            text=${text%.}
            printf '%s' "${text//"$1"/"${1// /\\ }"}" >"$specs"
        fi
    done
}

# install_toolchain PREFIX SPECIFICATION. An environment cannot be moved into place, so a mark says that it is whole.
install_toolchain() {
    local prefix=$1
    if [[ -f $prefix/.complete ]]; then
        return
    fi
    [[ $(uname -sm) == "Linux x86_64" ]] || fail "the pinned toolchain is for Linux on x86-64; see docs/building.md"
    note "installing the toolchain in $prefix (once; about 2 GB)"
    rm -rf "$prefix"
    printf '%s\n' "$2" >"$prefix.yml"
    create_environment "$prefix" "$prefix.yml"
    escape_spaces_in_specs "$prefix"
    touch "$prefix/.complete"
}

# use_toolchain [PACKAGE...]: each set of packages gets a folder of its own, named by its hash.
use_toolchain() {
    local specification prefix
    specification=$(
        awk '{ sub(/#.*/, "") } NF' "$environment_file"
        if (($# > 0)); then printf '  - %s\n' "$@"; fi
    )
    prefix=$(realpath --canonicalize-missing "$cache")/toolchain-$(sha256sum <<<"$specification" | cut -c 1-12)
    [[ -f $prefix/.complete ]] || locked "$cache/lock" install_toolchain "$prefix" "$specification"

    export PATH=$prefix/bin:$PATH CONDA_PREFIX=$prefix CMAKE_PREFIX_PATH=$prefix CC=$prefix/bin/gcc CXX=$prefix/bin/g++
    export CMAKE_GENERATOR=Ninja # The toolchain has no make, and the machine need not.
    # Flags left by another conda environment would mix its libraries with ours.
    unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS
}
