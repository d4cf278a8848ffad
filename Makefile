# A thin front for CMake. Only `setup`, and the targets that name it, install anything.

RELEASE := build/release
WINDROW := $(RELEASE)/bin/windrow
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CTEST := ctest --output-on-failure --no-tests=error --parallel $(JOBS)
# Further options for CMake, such as -DWINDROW_WERROR=ON.
CMAKE_FLAGS ?=

.PHONY: build setup demo test test-library test-integration test-crashes test-asan test-tsan lint format fuzz bench clean
.NOTPARALLEL:

build:
	@cmake --preset release $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	@cmake --build --preset release --parallel $(JOBS) --target windrow windrow_shared

setup:
	@scripts/setup build

demo: setup build
	$(WINDROW) aggregate examples/sensors.csv --sliding 60s/30s --by sensor \
	  --agg 'n=count(), mean(celsius), max(celsius)' --format table

test: setup
	@scripts/setup test
	@cmake --preset release -DWINDROW_TESTS=ON $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	cmake --build --preset release --parallel $(JOBS)
	$(CTEST) --test-dir $(RELEASE)

# Other projects build against an install, and against the checkout.
test-library: setup build
	WINDROW_BUILD=$(RELEASE) JOBS=$(JOBS) python3 -B -m unittest discover --verbose \
	  --start-directory tests/library

# Against a real Kafka broker. INTEGRATION_FLAGS go to unittest, as in `-k Crashes`.
test-integration: setup build
	@scripts/setup integration
	WINDROW=$(WINDROW) PYTHONPATH=tests/cli:scripts/kafka build/venv-integration/bin/python -B \
	  -m unittest discover --verbose --start-directory tests/integration $(INTEGRATION_FLAGS)

test-crashes: setup build
	cd tests/cli && WINDROW=../../$(WINDROW) WINDROW_KILLS=200 python3 -B -m unittest --verbose \
	  test_checkpoints.Crashes
	WINDROW_KILLS=30 $(MAKE) test-integration INTEGRATION_FLAGS='-k Crashes'

# The engine's tests under AddressSanitizer and UndefinedBehaviorSanitizer, and the threaded ones
# under ThreadSanitizer.
ASAN_SUITES := time expr aggregate window format connector arrow engine checkpoint api
TSAN_SUITES := arrow engine checkpoint

test-asan: SUITES := $(ASAN_SUITES)
test-tsan: SUITES := $(TSAN_SUITES)
test-asan test-tsan: test-%: setup
	@scripts/setup test
	@cmake --preset $* $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	cmake --build --preset $* --parallel $(JOBS) --target $(SUITES:%=%_test)
	scripts/run-suites $(SUITES:%=build/$*/bin/%_test)

lint: setup
	@scripts/setup test lint
	@cmake --preset lint --log-level=WARNING >/dev/null
	scripts/lint build/lint $(JOBS)

format:
	scripts/lint --fix

fuzz: setup
	@scripts/setup fuzz
	@cmake --preset fuzz --log-level=WARNING >/dev/null
	cmake --build --preset fuzz --parallel $(JOBS) --target fuzzers
	scripts/fuzz $(FUZZ_SECONDS)

bench: setup build
	@scripts/setup bench
	@cmake --build --preset release --target engine_bench
	build/venv-bench/bin/python bench/run.py $(WINDROW) build/bench $(BENCH_FLAGS)

clean:
	rm -rf build
