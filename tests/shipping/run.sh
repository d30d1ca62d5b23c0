#!/usr/bin/env bash
# run.sh [STAGE...]: what `make ship-test` runs. The stages are clang, aarch64, packages and fetch; by default, all.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD
tools/need-packages build test package ship npm
tools/need-npm examples/demo
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# With only what is installed under the prefix: the examples, the exported symbols, and the demo's 1,000 workers.
check_installed() {
    tests/install.sh --prefix "$1"
    [[ -d $scratch/demo ]] || cp -r examples/demo "$scratch/demo"
    (cd "$scratch" && "$1/bin/mayfly" demo/demo.js)
}

# Warnings are errors, as in the builds of `make test`, which use gcc.
stage_clang() {
    CC=clang CXX=clang++ tools/build build-clang -DCMAKE_BUILD_TYPE=Release
    ctest --test-dir build-clang --output-on-failure --no-tests=error -j "$(nproc)" | grep -v '^ *Start '
    node tests/run-scripts.js build-clang
}

stage_aarch64() {
    export ARM64_ROOT=$root/build-aarch64/root
    tools/fetch-arm64 "$ARM64_ROOT"
    tools/build build-aarch64 --toolchain "$root/cmake/aarch64.cmake" -DCMAKE_BUILD_TYPE=Release
    ctest --test-dir build-aarch64 --output-on-failure --no-tests=error -j "$(nproc)" -L 'base|sched|gc|machine|regexp' | grep -v '^ *Start '
    mkdir -p "$scratch/emulated/tests"
    for program in mayfly mayfly-shell tests/ordering-host; do
        printf '#!/usr/bin/env bash\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu -E %q %q "$@"\n' \
            "LD_LIBRARY_PATH=$ARM64_ROOT/usr/lib/aarch64-linux-gnu" "$root/build-aarch64/$program" >"$scratch/emulated/$program"
        chmod +x "$scratch/emulated/$program"
    done
    MAYFLY_TEST_MODE=qemu node tests/run-scripts.js "$scratch/emulated"
    node tests/differential/tiers.js "$scratch/emulated/mayfly-shell" 700
    MAYFLY_JIT=eager=2 node tests/test262/run.js --shell "$scratch/emulated/mayfly-shell" --every 29 --skip "$(<tests/test262/long-running.txt)"
    "$scratch/emulated/mayfly" examples/demo/demo.js 100
}

# The .deb is built from the tarball, as a distribution would.
stage_packages() {
    cmake -S . -B "$scratch/configured" -G Ninja --log-level=WARNING -DMAYFLY_TESTS=OFF >/dev/null
    cmake --build "$scratch/configured" --target package_source >/dev/null
    mkdir "$scratch/source" "$scratch/deb"
    tar -xzf "$scratch"/configured/mayfly-*.tar.gz -C "$scratch/source" --strip-components=1
    if git rev-parse --git-dir >/dev/null 2>&1; then
        diff <(git -c core.quotePath=off ls-files --cached --others --exclude-standard | sort) \
            <(find "$scratch/source" ! -type d -printf '%P\n' | sort)
    fi
    make -C "$scratch/source" install package PREFIX="$scratch/from-tarball" >"$scratch/log" || { cat "$scratch/log"; false; }
    mv "$scratch"/source/build/mayfly_*.deb "$scratch/mayfly.deb"
    rm -r "$scratch/source"
    check_installed "$scratch/from-tarball"

    dpkg-deb --field "$scratch/mayfly.deb" Package Version Depends Installed-Size
    dpkg-deb --extract "$scratch/mayfly.deb" "$scratch/deb"
    check_installed "$scratch/deb/usr"
}

# This tests the latest commit, and not the working tree.
stage_fetch() {
    cp -r tests/shipping/fetch "$scratch/host"
    local build=$scratch/host/build
    cmake -S "$scratch/host" -B "$build" -G Ninja -DMAYFLY_URL="file://$root" -DMAYFLY_COMMIT="$(git rev-parse HEAD)" >/dev/null
    cmake --build "$build" -- --quiet
    [[ $("$build/hello") == "Hello, 42" ]]
    "$build/plugin-host" | grep -x 'polite ok: 5 bytes'
    [[ ! -e $build/_deps/mayfly-build/mayfly ]]

    cmake "$build" -DMAYFLY_COMMAND=ON >/dev/null
    cmake --build "$build" -- --quiet
    cmake --install "$build" --prefix "$scratch/fetched" >/dev/null
    rm -rf "$scratch/host"
    check_installed "$scratch/fetched"
}

(($# > 0)) || set -- clang aarch64 packages fetch
for stage in "$@"; do
    printf '\n== %s (%d s)\n' "$stage" "$SECONDS"
    "stage_$stage"
done
printf '\n== Done (%d s)\n' "$SECONDS"
