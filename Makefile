# The short way in: CMake does the building, under $(BUILD).
BUILD ?= build

.PHONY: all programs install maven-install package demo spark-example mpi-example
.PHONY: test bench sweep fuzz gpu-pack sanitize lint clean

all: $(BUILD)/build.ninja
	ninja -C $(BUILD)

programs: all
	ninja -C $(BUILD) programs

PREFIX ?= /usr/local
install: all
	cmake --install $(BUILD) --strip --prefix "$(PREFIX)"

maven-install: all
	command -v mvn >/dev/null || tools/install-packages packaging
	mvn -B -f $(BUILD)/maven -Dweft.jar="$(abspath $(BUILD))/weft.jar"

package: all
	tools/install-packages packaging
	ninja -C $(BUILD) package

demo: all
	ninja -C $(BUILD) examples-mandelbrot
	$(BUILD)/examples/mandelbrot $(BUILD)/mandelbrot.png
	if [ -f $(BUILD)/weft.jar ]; then ninja -C $(BUILD) examples-java-classes && \
	    $(BUILD)/examples/Mandelbrot $(BUILD)/mandelbrot-java.png; fi

spark-example: maven-install
	examples/spark/run-locally $(BUILD)/examples/spark

RANKS ?= 3
mpi-example: all
	tools/install-packages mpi
	mkdir -p $(BUILD)/examples/mpi
	$(BUILD)/bin/weft cc -O2 -ffp-contract=off -Wall -Wextra examples/mpi/heat.c \
	    -o $(BUILD)/examples/mpi/heat $$(pkg-config --cflags --libs mpi)
	WEFT_THREADS=1 mpiexec -n $(RANKS) $(BUILD)/examples/mpi/heat

test: programs
	tools/install-packages packaging
	tests/run $(BUILD)

# Runs every workload, or those named: make bench WORKLOADS="nbody saxpy"
bench: all
	ninja -C $(BUILD) benchmarks
	bench/run $(BUILD) $(WORKLOADS)

# Builds the random kernels with COUNT seeds from FIRST on, for `tests/run $(BUILD)/sweep`.
FIRST ?= 1
COUNT ?= 10000
sweep: all
	rm -rf $(BUILD)/sweep
	cmake $(BUILD) -DWEFT_SWEEP_FIRST=$(FIRST) -DWEFT_SWEEP_COUNT=$(COUNT)
	ninja -C $(BUILD) sweep-programs

# Fuzzes the class-file reader and the translator, starting from the Java tests' classes.
FUZZ_SECONDS ?= 600
fuzz: programs
	ninja -C $(BUILD) tests-fuzz-class_file
	mkdir -p $(BUILD)/tests/fuzz/corpus
	cd $(BUILD)/tests/fuzz && ./class_file -max_total_time=$(FUZZ_SECONDS) -max_len=8192 corpus \
	    $(abspath $(wildcard $(BUILD)/tests/java/lib/cases-debug $(BUILD)/tests/java/lib/classes))

# All that a GPU host with no packages needs: see docs/gpu-testing.md.
gpu-pack: programs
	ninja -C $(BUILD) benchmarks
	tools/gpu-pack $(BUILD)

# The engine's own memory use and threads. Generated code is not instrumented, nor is PoCL,
# whose threads would look like races.
sanitize:
	$(MAKE) BUILD=$(BUILD)/address SANITIZE=address,undefined programs
	tests/run -d cpu $(BUILD)/address tests/unit tests/device tests/random examples
	$(MAKE) BUILD=$(BUILD)/thread SANITIZE=thread programs
	OCL_ICD_VENDORS=/dev/null WEFT_CPU_ISA=avx2 \
	    tests/run -d cpu $(BUILD)/thread tests/unit tests/device tests/random examples

lint: all
	tools/install-packages mpi
	tools/lint-layers
	tools/lint-c $(BUILD)
	tools/lint-java

$(BUILD)/build.ninja: tools/install-packages
	tools/install-packages
	cmake -G Ninja -S . -B $(BUILD) -DWEFT_SANITIZE=$(SANITIZE)

clean:
	rm -rf $(BUILD)
