# The command and the C++ tests, from Debian's own packages. Debian has no Arrow library.
BUILD := build/debian
PACKAGES := g++ cmake ninja-build libabsl-dev libbrotli-dev libcli11-dev libfast-float-dev libfmt-dev libhwy-dev \
  liblz4-dev libre2-dev libsnappy-dev libutf8proc-dev libzstd-dev nlohmann-json3-dev opencl-headers zlib1g-dev
STRIKES := data/birdstrikes.csv

# $(1) turns the tests on or off, and $(2) is what to build.
define build
	@echo "Without micromamba, mamba or conda, this builds from Debian's packages. These are off:"
	@echo "  Arrow files, WebGPU, and CUDA unless NVRTC is installed;"
	@echo "  the Python and npm packages, and their tests, which include those against DuckDB."
	cmake --preset debian --log-level=ERROR -DSLUICE_TESTS=$(1)
	cmake --build $(BUILD) --target $(2)
	@ln -sf debian/sluice build/sluice
endef

all:
	@environments/install-debian.sh $(PACKAGES)
	$(call build,OFF,sluice)

demo: all $(STRIKES)
	@build/sluice shell --echo --timer < demo/birdstrikes.sql 2>&1

test:
	@environments/install-debian.sh $(PACKAGES) libgtest-dev ocl-icd-libopencl1 pocl-opencl-icd
	$(call build,ON,all)
	ctest --output-on-failure --no-tests=error --test-dir $(BUILD)

$(STRIKES):
	@command -v npm >/dev/null || environments/install-debian.sh npm
	demo/fetch-data.sh $@

test-full test-cpp test-py test-web test-aarch64 soak fuzz bench bench-web lint build-tests web web-dist wheel dist dashboard:
	@echo "make $@ needs micromamba, mamba or conda. See https://conda-forge.org/download/" >&2
	@exit 1
