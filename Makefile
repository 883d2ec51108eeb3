# Every target installs what it needs inside the checkout, from conda-forge and npm.
# Without a conda-family tool, environments/debian.mk gives a smaller build in their place.
.PHONY: all demo test test-full soak fuzz bench bench-web lint build-tests web web-dist wheel dist dashboard \
  test-cpp test-py test-web test-aarch64 chromium other-hosts served
.DELETE_ON_ERROR:
.NOTPARALLEL:

ifeq ($(shell command -v micromamba || command -v mamba || command -v conda)$(wildcard .env/.layers/base),)
include environments/debian.mk
else

export PATH := $(CURDIR)/.env/bin:$(PATH)
export CXX := c++

CMAKE := .env/bin/cmake
CTEST := .env/bin/ctest --output-on-failure --no-tests=error -j 2
PYTHON := PYTHONPATH="$(CURDIR)/build/python" .env/bin/python
DUCKDB_CLI := .env-duckdb/.installed
CODECS := .env-codecs/.installed
FLIGHTS := data/flights-3m.parquet
AIRPORTS := data/airports.csv
NODE_MODULES := web/node_modules/.package-lock.json
WEB_BIN := cd web && node_modules/.bin
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sluice
EMSCRIPTEN := environments/emscripten.sh

# A stamp in .env/.layers records that a file of environments/ is installed.
LAYERS := .env/.layers
LINUX := $(filter Linux,$(shell uname -s))
CUDA := $(if $(LINUX),$(LAYERS)/cuda)
VULKAN := $(if $(LINUX),$(LAYERS)/vulkan)
TEST_DEVICES := $(CUDA) $(VULKAN) $(if $(LINUX),.env-pocl/.installed)
CUDA_IF_GPU := $(if $(shell command -v nvidia-smi),$(CUDA))

all: $(LAYERS)/base $(CODECS) served $(VULKAN) $(CUDA_IF_GPU)
	$(CMAKE) --preset release --log-level=WARNING
	$(CMAKE) --build build --target sluice

demo: all $(FLIGHTS)
	@build/sluice shell --echo --timer < demo/flights.sql 2>&1

served: $(NODE_MODULES)
	node web/scripts/served.ts

build-tests: $(LAYERS)/test $(CODECS) served $(TEST_DEVICES)
	$(CMAKE) --preset test --log-level=WARNING
	$(CMAKE) --build build

web: $(LAYERS)/base .env-emscripten/.installed .env-binaryen/.installed .env-re2/.installed $(CODECS) $(NODE_MODULES)
	$(EMSCRIPTEN) emcmake $(CMAKE) --preset wasm --log-level=WARNING
	$(EMSCRIPTEN) $(CMAKE) --build build/wasm
	node web/scripts/bundle.ts
	$(WEB_BIN)/tsc

dist: wheel web-dist

wheel: $(LAYERS)/base $(CODECS) served .env-wheel/.installed $(if $(LINUX),.env-re2/.installed)
	environments/build-wheel.sh

web-dist: web $(FLIGHTS) $(AIRPORTS)
	$(WEB_BIN)/vite build dashboard --logLevel warn
	npm pack ./web --pack-destination dist --silent

dashboard: web-dist
	$(WEB_BIN)/vite preview dashboard

test: test-cpp test-py test-web

# PART narrows each of these three. Only the parts that need the npm package build it.
test-cpp: build-tests
	$(CTEST) --test-dir build $(if $(PART),-R '^$(PART)$$')

test-py: build-tests $(FLIGHTS) $(DUCKDB_CLI) \
  $(if $(filter browser% installs%,$(or $(PART),browser)),web-dist chromium)
	@find "$(CACHE)" -path '*/kernels/*' -mtime +14 -delete 2>/dev/null || true
	$(PYTHON) -m pytest -n 2 --dist worksteal tests/$(PART) $(PYTEST_FLAGS)

test-web: all web-dist chromium
	$(WEB_BIN)/playwright test $(PART) $(PLAYWRIGHT_FLAGS)

test-full: PYTEST_FLAGS += --queries 2000 --device-queries 300 --full
test-full: export SLUICE_FULL := 1
test-full: .env-seaweedfs/.installed wheel other-hosts test soak sanitize-asan sanitize-tsan test-aarch64 lint

test-aarch64: $(LAYERS)/base .env-aarch64/.installed
	$(CMAKE) --preset aarch64 --log-level=ERROR
	$(CMAKE) --build build/aarch64
	$(CTEST) --test-dir build/aarch64

chromium:
	@environments/chromium.sh

# Other systems than Debian go without the two browsers, and their tests skip.
other-hosts: .env-node20/.installed
	@! grep -qs '^ID=debian' /etc/os-release || \
	  environments/install-debian.sh firefox-esr webkit2gtk-driver xvfb xauth

soak: build-tests
	SLUICE_SOAK_QUERIES=100000 build/tests/test_engine --gtest_filter='Soak.*'

fuzz: $(LAYERS)/base .env-clang/.installed
	$(CMAKE) --preset fuzz --log-level=WARNING
	$(CMAKE) --build build/fuzz --target fuzzers
	tests/fuzz/run.sh $(FUZZ_SECONDS)

# TSan has nothing to find in the suites that start no thread.
sanitize-asan: SUITES := $(notdir $(wildcard tests/unit/*))
sanitize-tsan: SUITES := base engine gpu io lab route storage text
sanitize-%: $(LAYERS)/test $(TEST_DEVICES)
	$(CMAKE) --preset $* --log-level=WARNING
	$(CMAKE) --build build/$* --target $(addprefix test_,$(SUITES))
	$(CTEST) --test-dir build/$* -R '^($(subst $() ,|,$(SUITES)))$$'

bench: build-tests $(FLIGHTS) $(DUCKDB_CLI)
	$(PYTHON) -m bench $(BENCH_FLAGS)

bench-web: web $(FLIGHTS)
	node web/bench/browser.ts $(BENCH_FLAGS)
	node web/bench/mosaic.ts

lint: $(LAYERS)/test $(LAYERS)/typing .env-lint/.installed $(NODE_MODULES)
	$(CMAKE) --preset lint --log-level=WARNING
	$(CMAKE) --build build/lint --target letters
	.ci/lint

$(FLIGHTS) $(AIRPORTS): | $(LAYERS)/node
	demo/fetch-data.sh $@

$(LAYERS)/base: environment.yml
	@environments/install.sh .env $<
	@mkdir -p $(LAYERS) && touch $@

# The base file goes along so that a layer cannot move its versions.
.PRECIOUS: $(LAYERS)/%
$(LAYERS)/%: environments/%.yml $(LAYERS)/base
	@environments/install.sh .env environment.yml $<
	@touch $@

$(NODE_MODULES): web/package-lock.json | $(LAYERS)/node
	cd web && npm ci --no-audit --no-fund

.env-re2/.installed .env-codecs/.installed: .env-%/.installed: environments/fetch-sources.sh | $(LAYERS)/node
	@$< $(@D) $*
	@touch $@

.env-aarch64/.installed: environments/aarch64.sh
	@$< $(@D)
	@touch $@

.env-%/.installed: environments/%.yml
	@environments/install.sh $(@D) $<
	@touch $@

# The loader in .env looks only in its own folder, so the machine's drivers are linked there too.
.env-pocl/.installed: environments/pocl.yml $(LAYERS)/adapters $(LAYERS)/test
	@environments/install.sh .env-pocl $<
	@.env/bin/python environments/isolate_llvm.py .env-pocl/lib/lib*LLVM*.so.* .env-pocl/lib/libclang-cpp.so.*
	@for driver in $(wildcard /etc/OpenCL/vendors/*.icd) "$(CURDIR)"/.env-pocl/etc/OpenCL/vendors/*.icd; \
	  do ln -sf "$$driver" .env/etc/OpenCL/vendors/; done
	@touch $@

endif
