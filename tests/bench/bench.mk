# Benchmarks. Their inputs are generated once, into build/bench.

BENCH = $(BUILD)/bench
PYTHON ?= python3
RSCRIPT ?= Rscript

# Rows, numeric columns, text columns, classes and style, as generate.c takes them.
shape_tall      = 1000000 28 0 2 plain
shape_long      = 400000 28 0 2 long
shape_text      = 1000000 8 8 2 plain
shape_wide      = 20000 1000 0 2 plain
shape_classes   = 200000 50 0 10 plain
shape_vectors   = 20000 450 0 10 plain
shape_sure      = 40000 400 0 2 sure
shape_linear    = 1000000 28 0 0 plain
shape_small     = 1000 10 0 2 plain
shape_quoted    = 1000000 28 0 2 quoted
shape_semicolon = 1000000 28 0 2 semicolon
shape_crlf      = 1000000 28 0 2 crlf
shape_gaps      = 1000000 28 0 2 gaps
shape_short     = 100000 28 0 2 plain
shape_broad     = 100000 280 0 2 plain
shape_sparse    = 20000 300 0 2 few
shape_genes     = 500 10000 0 2 few
shape_hundred   = 5000 20 0 100 sharp
shape_wages     = 1000000 5 2 0 panel
shape_jobs      = 1000000 5 2 2 panel
shape_staff     = 150000 5 2 0 panel
shape_stayers   = 150000 5 2 0 nested
shape_clinic    = 4000 200 0 2 plain
shape_square    = 6000 4000 0 0 plain
shape_flat      = 200 4000 0 2 few
tables = $(patsubst %,$(BENCH)/%.csv,$(1))

$(BENCH)/%.csv: | $(BENCH)/generate
	$(BENCH)/generate $(shape_$*) >$@

$(BENCH)/generate: $(BUILD)/tests/bench/generate.o
	@mkdir -p $(@D)
	$(LINK)

$(BENCH)/stages: $(BUILD)/tests/bench/stages.o $(EMBEDDED_COMMAND) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK)

$(BENCH)/arrays: $(BUILD)/tests/bench/arrays.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK)

.PHONY: bench bench-peers bench-engine

bench: ## time each stage and command on generated files (2 GB)
bench: $(BENCH)/stages $(call tables,tall text classes quoted semicolon crlf gaps short broad)
	sh tests/bench/run.sh $(BENCH)

bench-peers: ## time lrtrain beside its peers; docs/performance.md says what to install
bench-peers: $(LRTRAIN) $(call tables,tall long text wide classes vectors sure linear square small)
bench-peers: $(BENCH)/arrays $(call tables,sparse genes hundred wages jobs staff stayers clinic flat)
	RSCRIPT='$(RSCRIPT)' $(PYTHON) tests/bench/peers.py $(LRTRAIN) $(BENCH) $(WORKS)

bench-engine: ## time many files, here and through an engine
bench-engine: $(LRTRAIN) $(call tables,tall linear)
	sh tests/bench/engine.sh $^
