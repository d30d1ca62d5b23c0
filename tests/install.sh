#!/usr/bin/env bash
# install.sh BUILD_FOLDER: installs, and builds and runs the examples outside the checkout against that copy alone.
# install.sh --prefix FOLDER: the same for a copy that is installed there already.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ $1 == --prefix ]]; then
    prefix=$2
else
    prefix=$scratch/prefix
    cmake --install "$1" --prefix "$prefix" >/dev/null
fi
tar -C "$root" --exclude=node_modules -c examples | tar -x -C "$scratch"
cd "$scratch"
libraries=$(dirname "$(find "$prefix" -name libmayfly.a)")
export PKG_CONFIG_PATH=$libraries/pkgconfig LD_LIBRARY_PATH=$libraries

check_examples() {
    [[ $("$1/hello") == "Hello, 42" ]]
    "$1/plugin-host" | grep -qx 'polite ok: 5 bytes'
    "$1/plugin-host" >/dev/null
    [[ $("$1/relay") == "Map(1) { 'answer' => 42 }" ]]
}

mkdir by-pkg-config
read -ra flags <<<"$(pkg-config --cflags --libs mayfly)"
cc -std=c11 -Wall -Wextra -Wpedantic -Werror examples/hello.c "${flags[@]}" -o by-pkg-config/hello
cc -Wall -Wextra -Werror examples/plugin-host/host.c "${flags[@]}" -o by-pkg-config/plugin-host
cc -Wall -Wextra -Werror examples/relay.c "${flags[@]}" -o by-pkg-config/relay
cc -Wall -Wextra -Werror examples/forks.c "${flags[@]}" -o by-pkg-config/forks
cc -Wall -Wextra -Werror examples/edge.c "${flags[@]}" -o by-pkg-config/edge
cc -Wall -Wextra -Werror examples/edge/host.c "${flags[@]}" -o by-pkg-config/edge-host
check_examples by-pkg-config

cmake -S examples -B by-cmake -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build by-cmake >/dev/null
check_examples by-cmake
for folder in by-pkg-config by-cmake; do
    [[ $($folder/forks) == $'Hello, Ada\nHello, Grace' ]]
    [[ $($folder/edge) == '201 application/json {"hello":"Ada","path":"/greet"}' ]]
done

[[ -f $(pkg-config --variable=libdir mayfly)/libmayfly.a && -f $(pkg-config --variable=includedir mayfly)/mayfly.h ]]

# A program that was compiled against a released header runs with this library.
released=41a90bd
if git -C "$root" cat-file -e "$released^{commit}" 2>/dev/null; then
    mkdir released
    git -C "$root" archive $released include examples | tar -x -C released
    for source in hello.c relay.c plugin-host/host.c; do
        name=${source%/*}
        cc -I released/include "released/examples/$source" -L "$libraries" -lmayfly -o "released/${name%.c}"
    done
    check_examples released
else
    echo "install: the examples of $released are skipped, as this copy has no history"
fi

[[ $("$prefix/bin/mayfly" -p '6 * 7') == 42 ]]
"$root/tests/sandbox/install.sh" "$prefix"

# ask_server HOST EXPECTED STATUS COMMAND...: starts a server that prints its address, asks it once, and ends it.
ask_server() {
    local line reply status=0
    mkfifo output
    "${@:4}" >output &
    local server=$!
    exec 3<output
    read -r line <&3
    reply=$(curl -sS --noproxy '*' -H "Host: $1" "http://${line##*http://}/?name=Ada") || true
    kill $server
    wait $server || status=$?
    exec 3<&-
    rm output
    [[ $reply == "$2" && $status == "$3" ]]
}
ask_server hello.example 'Good day, Ada!' 0 \
    "$prefix/bin/mayfly" serve --port=0 --config=examples/edge/serve.config.mjs examples/edge/tenants
ask_server localhost 'Hello, Ada!' 143 by-cmake/edge-host examples/edge/tenants/hello/index.mjs

# A name that leaves this list breaks programs.
diff "$root/tests/exported-symbols.txt" <(nm -D --defined-only -j "$libraries/libmayfly.so" | LC_ALL=C sort)
diff "$root/tests/exported-symbols.txt" <(nm -g --defined-only -j "$libraries/libmayfly.a" | grep -v ':$\|^$' | LC_ALL=C sort)
echo "install: passed"
