.PHONY: all test
all:
	cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release
	cmake --build build
test: all
	ctest --test-dir build --output-on-failure
