# A thin front for CMake. Every target installs the packages that it needs; see tools/need-packages.
PREFIX ?= /usr/local

.PHONY: all demo test bench lint coverage fuzz soak ship-test package install clean packages
all: packages
	@tools/build build -DCMAKE_BUILD_TYPE=Release -DMAYFLY_TESTS=OFF

demo: all
	@tools/need-npm examples/demo
	build/mayfly examples/demo/demo.js

test:
	@tools/run-tests

coverage:
	@tools/coverage

fuzz:
	@tools/fuzz $(SECONDS)

ship-test:
	@tests/shipping/run.sh $(ONLY)

soak: all
	@tools/need-npm examples/demo
	build/mayfly tests/soak/soak.js workers $(SECONDS)
	build/mayfly tests/soak/soak.js sandbox $(SECONDS)
	MAYFLY_COMMAND=build/mayfly node tests/soak/soak.js sandbox $(SECONDS)
	node tests/soak/serve.js build $(SECONDS)

lint:
	@tools/lint

bench: all
	@tools/need-packages bench
	@cmake --build build --target mayfly-bench-host mayfly-bench-forks mayfly-bench-sharing -- --quiet
	@tools/need-npm bench
	@tools/need-npm examples/demo
	node bench/run.js $(ONLY)

install: all
	cmake --install build --prefix $(PREFIX)

package: all
	@tools/need-packages package npm
	cmake --build build --target package package_source
	tools/pack-clients build

packages:
	@tools/need-packages build

clean:
	rm -rf build build-*
