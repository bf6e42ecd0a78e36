# Tests. RUN is put before every program that is run, for an emulator.

TESTED = $(EMBEDDED_COMMAND) $(LIBRARY)
FUZZ_TARGETS = csv number model curve formula engine
CLANG ?= clang-22
FUZZ_FLAGS ?= -max_total_time=600
SANITIZE = -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

.PHONY: test test-ssh test-spark coverage fuzz $(FUZZ_TARGETS:%=fuzz-%) crosscheck

# make runs a line that names MAKE even under -n.
MAKE_PROGRAM := $(MAKE)

test: ## run the tests; ONLY=NAME picks a file of tests/cli, or unit
test: $(LRTRAIN) $(BUILD)/unit $(BUILD)/replay $(BUILD)/faulty
	@MAKE='$(MAKE_PROGRAM)' CC='$(CC)' FLAGS='$(CFLAGS) $(LDFLAGS)' RUN='$(RUN)' ISO='$(ISO)' \
	    sh tests/run.sh $(BUILD) $(ONLY)

$(BUILD)/unit: $(call objects,$(wildcard tests/unit/*.c)) $(TESTED)
	$(LINK)

$(BUILD)/replay: $(call objects,tests/fuzz/targets.c tests/fuzz/engine.c tests/fuzz/replay.c) $(TESTED)
	$(LINK)

# The files that allocate, read, write or start threads are built again, with faults to order.
FAULTY_SOURCES = $(SYSTEM) src/base/memory.c src/table/dictionary.c src/table/distinct.c \
                 src/cli/outputs.c
$(BUILD)/with-faults/%.o: %.c $(BUILD)/%.o tests/faults/inject.h
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -include tests/faults/inject.h -c $< -o $@

$(BUILD)/faulty: $(BUILD)/tests/faults/inject.o $(FAULTY_SOURCES:%.c=$(BUILD)/with-faults/%.o) \
    $(filter-out $(call objects,$(FAULTY_SOURCES)), \
        $(EMBEDDED_COMMAND) $(call objects,$(LIBRARY_SOURCES)))
	$(LINK)

coverage: ## the share of the lines under src/ that the tests run; needs gcc and gcov
	@find $(BUILD)/coverage -name '*.gcda' -exec rm {} + 2>/dev/null || true
	@$(MAKE) test BUILD=$(BUILD)/coverage CC=gcc CFLAGS='-O1 --coverage -fprofile-update=atomic'
	@find $(BUILD)/coverage -name '*.gcda' -exec gcov --stdout {} + | awk -f tests/coverage.awk

fuzz: ## fuzz each reader for ten minutes; needs clang 22, as CLANG
	@$(MAKE) $(FUZZ_TARGETS:%=fuzz-%) BUILD=$(BUILD)/fuzz CC=$(CLANG) \
	    CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'

$(BUILD)/fuzzer: $(call objects,tests/fuzz/targets.c tests/fuzz/engine.c) $(TESTED)
	$(LINK) -fsanitize=fuzzer

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $(BUILD)/fuzzer
	@mkdir -p $(BUILD)/corpus-$*
	FUZZ_TARGET=$* FUZZ_FILE=$(BUILD)/scratch-$* $< -timeout=20 -artifact_prefix=$(BUILD)/$*- \
	    $(FUZZ_FLAGS) $(BUILD)/corpus-$* tests/fuzz/inputs/$* 2>$(BUILD)/$*.log || \
	    { tail -n 40 $(BUILD)/$*.log; exit 1; }
	@tail -n 1 $(BUILD)/$*.log

test-ssh: $(LRTRAIN) ## fit through GNU parallel and two SSH servers; needs sshd and rsync
	sh tests/engines/ssh.sh $(LRTRAIN)

test-spark: $(LRTRAIN) ## fit through a local Spark cluster; needs Java, and pyspark in PYTHON
	PYTHON='$(PYTHON)' sh tests/engines/spark.sh $(LRTRAIN)

crosscheck: $(LRTRAIN) ## compare with R and with linear programming; needs R and SciPy
	Rscript tests/crosscheck/against_r.R $(LRTRAIN)
	Rscript tests/crosscheck/formulas.R $(LRTRAIN)
	$(PYTHON) tests/crosscheck/separation.py $(LRTRAIN)
