# Seven experiments with lrtrain. Copy this folder, change a line, and run `make -j`:
# only the runs whose options or data have changed are done again.

LRTRAIN ?= lrtrain
OUT ?= results
HERE := $(patsubst %Makefile,%,$(lastword $(MAKEFILE_LIST)))

# A run is a variable: its data file, and then its options. So is a figure that `compare` draws.

# 1. From a confidently wrong start, MSE through a sigmoid stalls.
WRONG_START = exams.csv --init 36,-6,0 --lr 0.5 --epochs 200
run.stall-cross-entropy = $(WRONG_START) --loss cross-entropy
run.stall-mse           = $(WRONG_START) --loss mse
surface.plateau = exams.csv --features hours --init 12,-2 --lr 1 --epochs 200

# 2. MSE through a sigmoid has two minima here. Cross-entropy has one.
TWO_MINIMA = two_minima.csv --lr 3 --epochs 50000
run.mse-from-flat            = $(TWO_MINIMA) --loss mse --init 0,-0.5
run.mse-from-steep           = $(TWO_MINIMA) --loss mse --init 0,3
run.cross-entropy-from-flat  = $(TWO_MINIMA) --init 0,-0.5
run.cross-entropy-from-steep = $(TWO_MINIMA) --init 0,3

# 3. far.csv is near.csv and five far rows, correctly labelled.
run.linear-near   = near.csv --model linear
run.linear-far    = far.csv --model linear
run.logistic-near = near.csv
run.logistic-far  = far.csv
fit.near = near.csv --model linear,logistic
fit.far  = far.csv --model linear,logistic

# 4. Every mode at every rate, named MODE_RATE.
MODES = batch minibatch stochastic
RATES = 0.01 0.1 1 10 100
$(foreach mode,$(MODES),$(foreach rate,$(RATES), \
    $(eval run.$(mode)_$(rate) = exams.csv --mode $(mode) --lr $(rate) --epochs 40)))

# 5. The perceptron.
run.separable      = separable.csv --model perceptron --epochs 60 --lr 1
run.separable-slow = separable.csv --model perceptron --epochs 60 --lr 0.25
run.overlapping    = exams.csv --model perceptron --epochs 60

# 6. Unscaled, the cost is a narrow valley.
VALLEY = near.csv --no-scale --init 0,5 --lr 0.3 --epochs 60
$(foreach rule,plain momentum adam,$(eval run.$(rule) = $(VALLEY) --optimizer $(rule)))
run.accelerated = near.csv --no-scale --mode batch
surface.valley = $(VALLEY) --optimizer plain,momentum,adam,accelerated

# 7. With few rows to learn from, more epochs predict worse.
FEW_ROWS = penguins.csv --target sex --holdout 0.9 --lr 1 --epochs 2000
run.overfitted = $(FEW_ROWS)
run.patient    = $(FEW_ROWS) --patience 10

RUNS = $(sort $(patsubst run.%,%,$(filter run.%,$(.VARIABLES))))
curves = $(patsubst %,$(OUT)/%.curve.csv,$(1))
DRAWINGS = $(sort $(filter fit.% surface.%,$(.VARIABLES)))
FIGURES = stall minima landscape $(MODES) perceptron optimizers overfitting $(DRAWINGS)

.PHONY: all clean FORCE
.SECONDARY:
.SECONDEXPANSION:

all: $(OUT)/summary.csv $(FIGURES:%=$(OUT)/%.svg)
	@awk -F, '{ printf "%-26s %-13s %7s %12s %9s\n", $$1, $$14, $$13, short($$15), short($$22) } \
	    function short(x) { return x ~ /^[0-9]/ ? sprintf("%.6g", x) : x }' $<

# Rewritten only when its text changes, so that make can tell which runs are out of date.
define remember
@mkdir -p $(@D)
@echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@
endef

$(OUT)/%.options: FORCE
	$(call remember,$(run.$*))

$(OUT)/%.drawing: FORCE
	$(call remember,$($*))

$(OUT)/runs.list: FORCE
	$(call remember,$(RUNS))

# A run's data file is in this folder. Any other file that it names, as --test does, is an input too.
inputs_of = $(HERE)$(firstword $(run.$(1))) $(wildcard $(subst =, ,$(wordlist 2,999,$(run.$(1)))))

# A run that diverges still writes its curve and summary, though no model, and the others go on.
# Any other run is done again if its model is gone.
lost_model = $(if $(wildcard $(OUT)/$(1).model.json),, \
    $(shell grep -qs ,diverged, $(OUT)/$(1).summary.csv || echo FORCE))

$(OUT)/%.curve.csv $(OUT)/%.summary.csv $(OUT)/%.model.json: \
    $(OUT)/%.options $$(call inputs_of,$$*) $$(call lost_model,$$*)
	@rm -f $(OUT)/$*.model.json
	$(LRTRAIN) $(HERE)$(run.$*) --name $* --quiet --allow-divergence \
	    --curve $(OUT)/$*.curve.csv --summary $(OUT)/$*.summary.csv --output $(OUT)/$*.model.json

$(OUT)/summary.csv: $(RUNS:%=$(OUT)/%.summary.csv) $(OUT)/runs.list
	awk 'NR == 1 || FNR > 1' $(filter %.csv,$^) >$@

plot = $(LRTRAIN) plot $(filter %.csv,$^) --plot $@ --title

$(OUT)/stall.svg: $(call curves,stall-cross-entropy stall-mse)
	$(plot) 'From a confidently wrong start' --measure mse

$(OUT)/minima.svg: $(call curves,$(foreach loss,cross-entropy mse,$(loss)-from-flat $(loss)-from-steep))
	$(plot) 'Two starts for each loss' --measure mse

$(OUT)/landscape.svg: $(OUT)/mse-from-steep.curve.csv
	$(LRTRAIN) $(HERE)$(run.mse-from-steep) --quiet --landscape $@

$(MODES:%=$(OUT)/%.svg): $(OUT)/%.svg: $$(call curves,$$(addprefix $$*_,$(RATES))) $(OUT)/runs.list
	$(plot) 'Five rates of $* descent'

$(OUT)/perceptron.svg: $(call curves,separable overlapping)
	$(plot) 'The perceptron'

$(OUT)/optimizers.svg: $(call curves,plain momentum adam accelerated)
	$(plot) 'Four optimizers'

$(OUT)/overfitting.svg: $(call curves,overfitted patient)
	$(plot) 'Overfitting, and stopping early'

$(DRAWINGS:%=$(OUT)/%.svg): $(OUT)/%.svg: $(OUT)/%.drawing $(HERE)$$(firstword $$($$*))
	$(LRTRAIN) compare $(HERE)$($*) --quiet --figure $(basename $*)=$@

clean:
	rm -rf $(OUT)
