# A thin front for CMake. Only `setup`, and the targets that name it, install anything.

RELEASE := build/release
WINDROW := $(RELEASE)/bin/windrow
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CTEST := ctest --output-on-failure --no-tests=error --parallel $(JOBS)
# Further options for CMake, such as -DWINDROW_WERROR=ON.
CMAKE_FLAGS ?=

.PHONY: build setup demo test test-library test-integration test-crashes test-engines jar test-asan test-tsan package test-packages test-pip lint format fuzz bench clean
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
	@cmake --preset test $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	cmake --build --preset test --parallel $(JOBS)
	$(CTEST) --test-dir build/test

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

# A .deb and a wheel in build/. The wheel's own build takes its objects from ccache.
PACKAGER := build/venv-package/bin/python -B

package: setup
	@scripts/setup package
	@cmake --preset release $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	cmake --build --preset release --parallel $(JOBS)
	$(PACKAGER) scripts/package/make_deb.py $(RELEASE) build
	CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) $(PACKAGER) scripts/package/make_wheel.py $(RELEASE) build

test-packages: package
	$(PACKAGER) -m unittest discover --verbose --start-directory tests/packages

# build/java/windrow-flink.jar, with the native library inside.
MAVEN := mvn --batch-mode --quiet --file java/pom.xml

jar: setup
	@scripts/setup package java
	@cmake --preset release -DWINDROW_JAVA=ON $(CMAKE_FLAGS) --log-level=WARNING >/dev/null
	cmake --build --preset release --parallel $(JOBS) --target windrow windrow_jni
	$(PACKAGER) scripts/package/make_jar_natives.py $(RELEASE) build/java/classes
	$(MAVEN) package

# The jar on a Flink MiniCluster, and the wheel on Spark and Beam.
INSTALL_WHEEL := -m pip install --quiet --disable-pip-version-check --force-reinstall build/windrow-*.whl

test-engines: package jar
	@scripts/setup engines
	$(MAVEN) verify
	@build/venv-engines/bin/python $(INSTALL_WHEEL)
	PYTHONPATH=$(CURDIR)/tests/engines build/venv-engines/bin/python -B \
	  -m unittest discover --verbose --start-directory tests/engines

test-pip: setup
	@scripts/setup package
	PYTHONPATH=tests/packages $(PACKAGER) -m unittest --verbose from_git

lint: setup
	@scripts/setup test lint package java
	@cmake --preset lint -DWINDROW_JAVA=ON -DWINDROW_PYTHON=ON \
	  -DPython_EXECUTABLE=$(CURDIR)/build/venv-package/bin/python --log-level=WARNING >/dev/null
	scripts/lint build/lint $(JOBS)

format:
	scripts/lint --fix

fuzz: setup
	@scripts/setup fuzz
	@cmake --preset fuzz --log-level=WARNING >/dev/null
	cmake --build --preset fuzz --parallel $(JOBS) --target fuzzers
	scripts/fuzz $(FUZZ_SECONDS)

bench: package jar
	@scripts/setup bench
	@cmake --build --preset release --target engine_bench
	@build/venv-bench/bin/python $(INSTALL_WHEEL)
	build/venv-bench/bin/python bench/run.py $(WINDROW) build/bench $(BENCH_FLAGS)

clean:
	rm -rf build
