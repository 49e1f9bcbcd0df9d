#!/usr/bin/env bash
# ./dev's set-up, on a machine with no conda of any kind. A server on loopback stands for GitHub, and a script for
# micromamba.
# shellcheck source=tests/scripts/support.sh
source "$(dirname "$0")/support.sh"

if ! command -v python3 >/dev/null; then
    echo "skipped: the test's web server needs python3"
    exit 77
fi

mkdir checkout tools
cp -r "$project"/{dev,scripts,environment.yml} checkout
for tool in awk bash cat chmod curl cut dirname env flock mkdir mv readlink realpath rm sha256sum touch uname wget; do
    if path=$(type -P "$tool"); then
        ln -s "$path" tools/
    fi
done

# It is run as `env create --quiet --prefix PREFIX --file FILE`.
asset=releases/$(sed -n 's/^micromamba_version=//p' checkout/scripts/toolchain.sh)/micromamba-linux-64
mkdir -p "$(dirname "$asset")"
cat >"$asset" <<'END'
#!/usr/bin/env bash
echo "noise on standard output"
echo "${0##*/}" >>"$HOME/installs"
mkdir -p "$5/bin"
if [[ -e $HOME/interrupt ]]; then
    touch "$5/left-over"
    kill -KILL "$PPID"
    exit
fi
printf '#!/usr/bin/env bash\necho hello from the toolchain\n' >"$5/bin/greet"
chmod +x "$5/bin/greet"
END

coproc server { exec python3 -u -m http.server --bind 127.0.0.1 --directory releases 0 2>requests; }
read -r banner <&"${server[0]}"
[[ $banner =~ port\ ([0-9]+) ]]
releases=http://127.0.0.1:${BASH_REMATCH[1]}

dev() {
    env -i HOME="$work" KHORA_CACHE="$work/cache" PATH="$work/tools" KHORA_MICROMAMBA_RELEASES="$releases" \
        checkout/dev "$@"
}

greets() {
    [[ $(dev exec greet 2>/dev/null) == "hello from the toolchain" ]]
}

counts() {
    [[ $(grep -c "$2" "$3") == "$1" ]]
}

nothing_named() {
    [[ -z $(find cache -type f -name "$1") ]]
}

check "a download with another checksum is refused" fails_saying "expected checksum" dev exec greet
check "and is not run" test ! -e installs
check "nor kept" nothing_named 'micromamba*'

releases=$releases/absent check "a failed download is reported" fails_saying "could not download" dev exec greet

sed -i "s/^micromamba_sha256=.*/micromamba_sha256=$(sha256sum <"$asset" | cut -c 1-64)/" checkout/scripts/toolchain.sh
greets &
first=$!
check "set-up leaves standard output to the command" greets
check "also for another ./dev at the same time" wait "$first"
check "the two install once" counts 1 micromamba installs

echo "# A comment." >>checkout/environment.yml
check "a comment changes nothing" greets
check "so nothing is installed" counts 1 micromamba installs

echo "  - another-package" >>checkout/environment.yml
touch interrupt
check "a changed list is installed, and can be interrupted" fails_saying "installing" dev exec greet
rm interrupt
check "the next run starts again" greets
check "from nothing" nothing_named left-over
check "micromamba was fetched once since it matched" counts 2 '" 200 ' requests

install -m 755 "$asset" tools/conda
echo "  - a-third-package" >>checkout/environment.yml
check "the user's own installer works" greets
check "and is preferred" counts 1 conda installs

check "bad usage is refused" fails_saying "usage:" dev nonsense
