# lrtrain. `make help` lists the targets.

VERSION := $(shell sed -n 's/^.define LRTRAIN_VERSION "\(.*\)"/\1/p' include/lrtrain.h)
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O3

# Contraction is off because compensated sums need every rounding where it is written.
REQUIRED_CFLAGS = -std=c23 -ffp-contract=off -fno-math-errno -Iinclude -Isrc $(THREADS)
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
           -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wcast-qual -Wwrite-strings
ifeq ($(ISO),1)
SYSTEM = src/base/system_iso.c
else
SYSTEM = src/base/system_posix.c
THREADS = -pthread
endif

# V=1 shows each command in full.
Q = $(if $(filter 1,$(V)),,@)
COMPILE = $(CC) $(REQUIRED_CFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(Q)$(CC) $(THREADS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS) -lm
objects = $(patsubst %.c,$(BUILD)/%.o,$(sort $(1)))

LIBRARY_SOURCES = $(SYSTEM) $(filter-out src/base/system_%, \
    $(wildcard $(patsubst %,src/%/*.c,base kernel csv linalg formula table design fit diagnosis model train engine)))
COMMAND_SOURCES = $(wildcard src/plot/*.c src/cli/*.c)
LIBRARY = $(BUILD)/liblrtrain.a
LRTRAIN = $(BUILD)/lrtrain

.PHONY: all demo experiments figures install uninstall dist help clean FORCE
.DELETE_ON_ERROR:

all: $(LRTRAIN) $(LIBRARY) ## build build/lrtrain and the library; ISO=1 leaves out POSIX

$(LRTRAIN): $(call objects,$(COMMAND_SOURCES)) $(LIBRARY)
	$(LINK)

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
	$(Q)rm -f $@
	$(Q)$(AR) rcs $@ $^

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -MMD -MP -c $< -o $@

# One clear error for an old compiler, in place of one for each line of C23.
CHECK_COMPILER = printf '%s\n' '\#if !__clang__ && __GNUC__ && __GNUC__ < 16' '\#error too old' \
        '\#endif' 'constexpr bool is_c23 = true;' | $(CC) -std=c23 -fsyntax-only -x c - || \
    { echo 'lrtrain needs GCC 16 or later, or another compiler of C23; name one with CC=' >&2; exit 1; }

# Changes only when the compiler or its flags do, and then everything is rebuilt.
$(BUILD)/flags: FORCE
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LDFLAGS)' | cmp -s - $@ || { $(CHECK_COMPILER); \
	    echo 'Building in $(BUILD); V=1 shows the commands.' >&2; echo '$(COMPILE) $(LDFLAGS)' >$@; }

demo: $(LRTRAIN) ## train on a sample, and compare cross-entropy with MSE
	$(LRTRAIN) data/penguins.csv -y sex
	@echo
	$(LRTRAIN) compare data/exams.csv --lr 1 --epochs 100

experiments: $(LRTRAIN) ## run data/Makefile, into build/experiments
	@$(MAKE) -s -f data/Makefile LRTRAIN='$(RUN) $(LRTRAIN)' OUT=$(BUILD)/experiments

figures: experiments ## redraw the figures in docs/
	cp $(BUILD)/experiments/*.svg docs/figures/
	$(LRTRAIN) compare data/exams.csv --lr 1 --epochs 100 --quiet --plot docs/figures/compare.svg

# zsh and sh pass on the ~ of PREFIX=~/.local as it is.
at_home = $(if $(filter ~ ~/%,$(firstword $(1))),$(subst |~,$(HOME),|$(1)),$(1))
ROOT = $(call at_home,$(DESTDIR))$(call at_home,$(PREFIX))
INSTALLED = bin/lrtrain include/lrtrain.h lib/liblrtrain.a lib/pkgconfig/lrtrain.pc \
    share/man/man1/lrtrain.1 share/bash-completion/completions/lrtrain share/zsh/site-functions/_lrtrain

# The command writes its own manual page and completions, from the table that it parses with.
$(BUILD)/manual.%: $(LRTRAIN)
	$(RUN) $(LRTRAIN) --generate $* >$@

$(BUILD)/lrtrain.pc: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' 'prefix=$(call at_home,$(PREFIX))' '' 'Name: lrtrain' 'Version: $(VERSION)' \
	    'Description: Logistic regression, least squares and the perceptron' \
	    'Cflags: -I$${prefix}/include' 'Libs: -L$${prefix}/lib -llrtrain $(LDLIBS) -lm $(THREADS)' >$@

install: ## install under PREFIX (default /usr/local), staged in DESTDIR
install: all $(BUILD)/lrtrain.pc $(BUILD)/manual.man $(BUILD)/manual.bash $(BUILD)/manual.zsh
	umask 022 && for folder in $(dir $(INSTALLED)); do mkdir -p "$(ROOT)/$$folder" || exit; done
	install -m 755 $(LRTRAIN) "$(ROOT)/bin/"
	install -m 644 include/lrtrain.h "$(ROOT)/include/"
	install -m 644 $(LIBRARY) "$(ROOT)/lib/"
	install -m 644 $(BUILD)/lrtrain.pc "$(ROOT)/lib/pkgconfig/"
	install -m 644 $(BUILD)/manual.man "$(ROOT)/share/man/man1/lrtrain.1"
	install -m 644 $(BUILD)/manual.bash "$(ROOT)/share/bash-completion/completions/lrtrain"
	install -m 644 $(BUILD)/manual.zsh "$(ROOT)/share/zsh/site-functions/_lrtrain"

uninstall: ## remove what install put there
	for file in $(INSTALLED); do rm -f "$(ROOT)/$$file" || exit; done

RELEASE = lrtrain-$(VERSION)
dist: ## write build/lrtrain-VERSION.tar.gz
	rm -rf $(BUILD)/$(RELEASE)
	mkdir -p $(BUILD)/$(RELEASE)
	cp -R Makefile README.md data docs include src tests $(BUILD)/$(RELEASE)
	rm -rf $(BUILD)/$(RELEASE)/data/results
	cd $(BUILD) && tar -czf $(RELEASE).tar.gz $(RELEASE) && rm -rf $(RELEASE)

# The command as a function, command_main, for programs that test or time it.
EMBEDDED_COMMAND = $(BUILD)/embedded_main.o \
    $(call objects,$(filter-out src/cli/main.c,$(COMMAND_SOURCES)))
$(BUILD)/embedded_main.o: src/cli/main.c $(BUILD)/src/cli/main.o
	$(Q)$(COMPILE) -Wno-missing-prototypes -Dmain=command_main -c $< -o $@

include tests/tests.mk
include tests/bench/bench.mk

clean: ## remove everything that was built
	rm -rf $(BUILD)

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' $(MAKEFILE_LIST) | awk -F'|' '{printf "%-12s %s\n", $$1, $$2}'

-include $(wildcard $(BUILD)/*/*/*.d)
