PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)
# The tests start hundreds of interpreters, each of which would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

BINDING := $(shell find src/tensorcore -name '*.pyx' -o -name '*.pxd')
BUILD_INPUTS := pyproject.toml CMakeLists.txt \
	$(shell find src/native -type f) $(BINDING) $(shell find src/tensorcore -name '*.hpp')

# These variables would hold OpenBLAS to slower kernels than it chooses, and flatter us.
BENCH := env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python

.PHONY: demo test numpy-test neighbour-test examples bench generate install neighbours native-test lint format clean
.PHONY: manylinux-tools wheel windows-wheel check-installs check-windows check-macos check-clang check-pythons
.PHONY: check-conda check-hosts checks gpu-check
.PRECIOUS: $(VENV)/.group-%

demo: install
	$(BENCH) -m tensorcore bench
	$(BENCH) examples/unchanged.py
	$(BENCH) -m tensorcore run examples/unchanged.py
	$(BENCH) examples/simulation.py
	$(BENCH) -m tensorcore run examples/simulation.py

test: install $(VENV)/.group-test
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

numpy-test: install $(VENV)/.group-test
	tests/numpy_suite/run

neighbour-test: install $(VENV)/.group-test $(VENV)/.group-neighbours
	tests/numpy_suite/run-neighbours

examples: install $(VENV)/.group-examples
	$(BIN)/python examples/embeddings.py
	$(BIN)/python examples/decode.py
	$(BIN)/python examples/kmeans.py
	$(BIN)/python examples/graph.py
	$(BIN)/python examples/digits_everywhere.py

# The sweep fails on a slow point, which must not stop the report. A wrong answer in peers.py does.
bench: install $(VENV)/.group-bench
	mkdir -p build/bench
	$(BENCH) benchmarks/ceilings.py --json build/bench/ceilings.json
	$(BENCH) benchmarks/peers.py --rounds 5 --json build/bench/peers.json
	-$(BENCH) benchmarks/sweep.py
	-$(BENCH) benchmarks/functions.py
	$(BENCH) benchmarks/whole_programs.py --json build/bench/programs.json
	$(BENCH) benchmarks/report.py

# Rewrites the files that are made from the tables in src/tensorcore/spec/.
generate: $(VENV)/.group-test $(VENV)/.group-build
	$(BIN)/python -m tools.generate

# An editable install. Its build folder stays, so that a rebuild compiles only what changed.
install: $(VENV)/.installed

$(VENV)/.installed: $(BUILD_INPUTS) $(VENV)/.group-build
	$(BIN)/pip install --no-build-isolation -Cbuild-dir=build/editable --editable '.[jit,dask]'
	touch $@

$(VENV)/.created:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet 'pip>=25.1'
	touch $@

# One of the dependency groups in pyproject.toml.
$(VENV)/.group-%: pyproject.toml $(VENV)/.created
	$(BIN)/pip install --quiet --group $*
	touch $@

# The large packages that some tests run beside. Without them, those tests are skipped.
neighbours: $(VENV)/.group-neighbours $(VENV)/.group-nvrtc

WAYS ?= host sanitized foreign

native-test: $(VENV)/.group-build
	tests/native/run $(WAYS)

# Compilers, libraries and Pythons for other systems, each a conda-forge environment under build/tools.
TOOLS := $(abspath build/tools)
CONDA_ARCH := $(if $(filter x86_64,$(shell uname -m)),64,aarch64)
PYTHON_VERSION = $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_python_version())')
packages-manylinux = gxx_impl_linux-$(CONDA_ARCH)=13 sysroot_linux-$(CONDA_ARCH)=2.28
packages-free-threaded = python-freethreading=3.14
packages-conda = python=3.13 'libblas=*=*$(if $(filter 64,$(CONDA_ARCH)),mkl,openblas)' numpy scipy scikit-learn statsmodels pandas
packages-windows = --platform win-64 python=$(PYTHON_VERSION) llvm-openmp
packages-macos = --platform osx-arm64 llvm-openmp

$(TOOLS)/%/.created:
	CONDA_OVERRIDE_OSX=11.0 micromamba create --quiet --yes --prefix $(@D) --channel conda-forge \
		$(or $(packages-$*),$(subst -,=,$*))
	touch $@

manylinux-tools: $(TOOLS)/manylinux/.created

wheel: $(VENV)/.group-wheel manylinux-tools
	wheels/build

windows-wheel: $(VENV)/.group-cross $(TOOLS)/windows/.created
	wheels/build-windows

check-windows: install windows-wheel
	.ci/check-windows

check-macos: $(VENV)/.group-cross $(TOOLS)/macos/.created
	.ci/check-macos

# For a machine with a GPU. It has no prerequisite, since that machine may have no network.
gpu-check:
	$(PYTHON) -m tools.gpu_check

check-clang: install $(TOOLS)/free-threaded/.created
	.ci/check-clang

PYTHONS ?= 3.15

check-pythons: $(PYTHONS:%=$(TOOLS)/python-%/.created)
	.ci/check-pythons $(PYTHONS)

check-conda: $(TOOLS)/conda/.created
	.ci/check-conda

check-hosts: install
	.ci/check-hosts

check-installs: install wheel
	.ci/check-installs

# Each of these leaves a core idle at times, so they run two at once. They share one environment, so its packages are
# installed before any starts.
checks: install $(patsubst %,$(VENV)/.group-%,test neighbours examples wheel cross)
	$(MAKE) --jobs=2 --keep-going --output-sync native-test check-installs check-clang check-windows check-pythons \
		numpy-test neighbour-test check-macos check-conda examples check-hosts

NATIVE_SOURCES = $(shell find src tests benchmarks -name generated -prune -o \( -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh' \) -print)

lint: install $(VENV)/.group-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/cython-lint $(BINDING)
	$(BIN)/clang-format --dry-run --Werror $(NATIVE_SOURCES)

format: $(VENV)/.group-lint
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(NATIVE_SOURCES)

clean:
	rm -rf build $(VENV)/.installed
