#include "design/dataset.h"

#include "design/restate.h"
#include "table/reading.h"

typedef struct {
    lrtrain_context *context;
    lrtrain_table *table;
    const lrtrain_read_options *options;
    const Syntax *syntax; /* or nullptr */
    Reading *reading;     /* nullptr for arrays */
    Formula *formula;
    Column cluster;
    Executor executor;
} Dataset;

static bool report_flaw(const Dataset *self, const Flaw *flaw) {
    Place place = {self->table->info.name, flaw->row, {""}};
    return (!self->reading || lr_locate_row(self->reading, flaw->row, &place)) &&
           BAD_DATA(&self->context->error, "%s, %s %zu: %s", place.file,
                    self->reading ? "line" : "row", place.line, flaw->cause.text);
}

/* ---- The formula ---- */

static bool bind_names(const Dataset *self) {
    const Schema *schema = self->table->schema;
    for (Node *node = self->syntax->names; node; node = node->next_name) {
        const bool is_target = strcmp(node->name, schema->target.name) == 0;
        node->column =
            is_target && node->is_on_left ? &schema->target : lr_find_column(schema, node->name);
        if (!node->column && !node->is_removed) {
            Suggestion suggestion = {text_of(node->name), schema->target.name, SIZE_MAX};
            for (size_t f = 0; f < schema->feature_count; f++)
                lr_suggest(&suggestion, schema->features[f].name);
            return lr_formula_fault(
                self->syntax, node->at, &self->context->error,
                "there are no values of \"%s\" to use; the nearest column is \"%s\"",
                lr_excerpt(suggestion.typed).text, lr_excerpt(text_of(suggestion.best)).text);
        }
    }
    return true;
}

static bool learn_inputs(Dataset *self) {
    const Rows rows = {.table = self->table, .response = &lr_any_number};
    return lr_learn_inputs(&self->formula->whole.inputs, &self->executor, &rows,
                           &self->table->arena);
}

static void mark_used(const Node *node, const Schema *schema, bool *is_used) {
    for (; node; node = node->left) {
        mark_used(node->right, schema, is_used);
        if (node->kind == NODE_NAME)
            is_used[node->column - schema->features] = true;
    }
}

void lr_leave_out_of_formula(lrtrain_table *table, const Syntax *syntax, size_t feature) {
    Column column = lr_remove_column(table, feature, "left out");
    for (Node *node = syntax->names; node; node = node->next_name)
        node->is_removed |= strcmp(node->name, column.name) == 0;
    lr_levels_free(&column.levels);
}

/* A column that is only taken away is not asked of other files. Returns whether there was one. */
static bool remove_unused(const Dataset *self) {
    Schema *schema = &self->table->own_schema;
    const size_t count = schema->feature_count;
    bool *is_used = NEW(&self->table->arena, bool, count);
    for (size_t v = 0; is_used && v < self->formula->variable_count; v++)
        mark_used(self->formula->variables[v].node, schema, is_used);
    for (size_t f = count; is_used && f-- > 0;) {
        if (is_used[f] || schema->features[f].is_on_left)
            continue;
        lr_leave_out_of_formula(self->table, self->syntax, f);
    }
    return schema->feature_count < count;
}

/* `inputs` is nullptr, or what the whole of a table has shown of which this is a part. */
static bool make_terms(Dataset *self, const Design *inputs) {
    const Syntax *syntax = self->syntax;
    Formula *formula = self->formula;
    lrtrain_error *error = &self->context->error;
    *formula = (Formula){syntax->text, plain_target(syntax) ? nullptr : syntax->left,
                         .whole.formula = formula};
    if (inputs)
        formula->whole.inputs = *inputs;
    if (!bind_names(self) || !lr_check_left_side(syntax, error) || (!inputs && !learn_inputs(self)))
        return false;
    formula->first_inputs = formula->whole.inputs;
    return lr_make_terms(formula, syntax, &self->table->arena, error);
}

static bool make_formula(Dataset *self) {
    do
        if (!make_terms(self, nullptr))
            return false;
    while (remove_unused(self));
    self->table->own_schema.formula = self->formula;
    return true;
}

static void find_undefined(const Request *request, const Block *block, const Reply *reply,
                           double *) {
    size_t index = 0;
    if (lr_find_undefined(request->expansion, block, &index))
        widen_range(reply, 0, (double)(block->first_row + index), 0);
}

static Needs needs_of_domain(const Request *, const Rows *) {
    return (Needs){.reply.ranges = 1};
}

static const Question domain_question = {"the formula's domain", find_undefined, needs_of_domain,
                                         NEEDS_NO_DESIGN};

static bool check_domains(Dataset *self) {
    const lrtrain_table *table = self->table;
    const Expansion *whole = &table->schema->formula->whole;
    if (table->remote) /* each file is checked where it is */
        return true;
    const Reply *reply =
        lr_pass(&self->executor, &(Rows){.table = table, .response = &lr_any_number},
                &(Request){&domain_question, .expansion = whole});
    if (!reply || isinf(*reply->least))
        return reply != nullptr;
    Buffer room = {};
    Flaw flaw = {.row = (size_t)*reply->least};
    const void *record = lr_table_records(table, flaw.row, 1, &room, &self->context->error);
    const Node *node =
        record
            ? lr_find_undefined(whole,
                                &(Block){.count = 1, .records = &record, .layout = &table->layout},
                                &(size_t){})
            : nullptr;
    if (node)
        flaw.cause = lr_describe_undefined(node, record, &table->layout);
    lr_buffer_free(&room);
    return node && report_flaw(self, &flaw);
}

/* Once the target is final. A category stands for all its terms. */
static void describe_formula(const Dataset *self) {
    Formula *formula = self->formula;
    lrtrain_table *table = self->table;
    const char **names = NEW(&table->arena, const char *, formula->schema.feature_count);
    formula->schema.target = formula->left
                                 ? (Column){.name = lr_spell(formula->left, &table->arena)}
                                 : table->schema->target;
    for (size_t f = 0; names && f < formula->schema.feature_count; f++)
        names[f] = formula->schema.features[f].name;
    table->info.formula = formula->text;
    table->info.terms = (lrtrain_list){names, formula->schema.feature_count};
}

/* ---- The rest ---- */

static bool set_baseline(const Dataset *self, const char *text) {
    Schema *schema = &self->table->own_schema;
    Suggestion column_name = {{text, strcspn(text, "=")}, "", SIZE_MAX};
    for (Column *column = schema->features; column < schema->features + schema->feature_count;
         column++) {
        const size_t size = strlen(column->name);
        if (column->is_category)
            lr_suggest(&column_name, column->name);
        if (!column->is_category || strlen(text) <= size || text[size] != '=' ||
            lr_compare_folded((Text){text, size}, text_of(column->name)) != 0)
            continue;
        Suggestion level = {text_of(text + size + 1), "", SIZE_MAX};
        column->baseline =
            lr_level_find(&column->levels, level.typed, lr_classify(level.typed).with_point);
        for (uint32_t code = FIRST_CODE;
             column->baseline == CODE_UNSEEN && code < code_count(&column->levels); code++)
            lr_suggest(&level, lr_level_name(&column->levels, code));
        return column->baseline != CODE_UNSEEN ||
               BAD_USAGE(&self->context->error,
                         "--baseline: %s has no level \"%s\"; the nearest is \"%s\"",
                         lr_excerpt(text_of(column->name)).text, lr_excerpt(level.typed).text,
                         lr_excerpt(text_of(level.best)).text);
    }
    return BAD_USAGE(&self->context->error,
                     "--baseline takes COL=LEVEL, of a feature that is a category, and \"%s\" is "
                     "not that%s%s; --categorical makes one of numbers",
                     lr_excerpt(text_of(text)).text,
                     *column_name.best ? "; the nearest category is " : "",
                     lr_excerpt(text_of(column_name.best)).text);
}

/* Its place in the records stays, even if it is no feature. */
static void take_cluster(Dataset *self) {
    const Schema *schema = self->table->schema;
    const Field *field = self->reading ? self->reading->cluster : nullptr;
    const Column *column = field ? lr_find_column(schema, field->name) : nullptr;
    if (!column)
        return;
    self->cluster =
        field->is_cluster_only
            ? lr_remove_column(self->table, (size_t)(column - schema->features), "cluster")
            : *column;
    if (field->is_cluster_only)
        lr_levels_free(&self->cluster.levels);
    self->table->info.cluster = self->cluster.name;
}

static bool restate(Dataset *self) {
    lrtrain_table *table = self->table;
    Schema *own = &table->own_schema;
    const size_t dropped = table->info.dropped_rows;
    const Field *field = self->reading ? self->reading->weights : nullptr;
    const Column *weights = field ? lr_find_column(table->schema, field->name) : nullptr;
    if (field && (!weights || weights->is_category))
        return BAD_USAGE(&self->context->error,
                         "--weights: %s is in the formula, but not as a number",
                         lr_excerpt(text_of(field->name)).text);
    if (weights && self->options->sampling_weights)
        table->info.weighting = LRTRAIN_SAMPLING_WEIGHTS;
    Flaw flaw = {};
    const bool is_part = self->reading && self->reading->is_part;
    if (table->schema == own && !is_part && self->options->proportions &&
        !table->target_is_categorical &&
        !lr_holds_proportions(table, &own->has_proportions, self->context))
        return false;
    if (!lr_restate(table, self->cluster.name ? &self->cluster : nullptr, weights, self->context,
                    &flaw) ||
        (flaw.cause.size && !report_flaw(self, &flaw)))
        return false;
    if (own->has_proportions) {
        own->target.is_category = false;
        lr_levels_free(&own->target.levels);
    }
    if (table->info.dropped_rows > dropped)
        lr_note(self->context, "dropped %zu more row%s with a gap in the formula's left side",
                table->info.dropped_rows - dropped, plural(table->info.dropped_rows - dropped));
    return table->rows || is_part ||
           BAD_DATA(&self->context->error, "%s: no row has a target and a count above 0",
                    table->info.name);
}

static bool prepare(Dataset *self) {
    lrtrain_table *table = self->table;
    lrtrain_error *error = &self->context->error;
    const bool is_new = table->schema == &table->own_schema;
    for (size_t i = 0; is_new && i < self->options->baselines.count; i++)
        if (!set_baseline(self, self->options->baselines.items[i]))
            return false;
    take_cluster(self);
    if (!self->syntax && !table->schema->formula)
        return restate(self);
    self->formula = self->syntax ? NEW(&table->arena, Formula, 1) : nullptr;
    bool done = arena_ok(&table->arena, error) &&
                lr_executor_open(&self->executor, self->context, table, 1) &&
                (!is_new || make_formula(self)) && check_domains(self) && restate(self);
    /* Rows that were dropped or counted since then change the means. */
    done = done &&
           (!is_new || !(self->formula->left || table->layout.weight_slot) || learn_inputs(self));
    lr_executor_close(&self->executor);
    if (done && is_new)
        describe_formula(self);
    return done && arena_ok(&table->arena, error);
}

static Dataset dataset_of(Reading *reading, lrtrain_table *table) {
    return (Dataset){reading->context, table, &reading->options, reading->syntax,
                     .reading = reading};
}

bool lr_prepare_table(Reading *reading, lrtrain_table *table) {
    Dataset self = dataset_of(reading, table);
    return prepare(&self);
}

bool lr_give_formula_to_part(Reading *reading, lrtrain_table *table, const Design *inputs) {
    Dataset self = dataset_of(reading, table);
    self.formula = NEW(&table->arena, Formula, 1);
    if (!arena_ok(&table->arena, &reading->context->error) || !make_terms(&self, inputs))
        return false;
    table->own_schema.formula = self.formula;
    return true;
}

bool lr_finish_part(Reading *reading, lrtrain_table *table, bool checks, bool restates) {
    Dataset self = dataset_of(reading, table);
    const bool done =
        (!checks || !table->schema->formula ||
         (lr_executor_open(&self.executor, self.context, table, 1) && check_domains(&self))) &&
        (!restates || restate(&self));
    lr_executor_close(&self.executor);
    return done;
}

static lrtrain_table *finished(lrtrain_table *table, bool is_ready) {
    if (is_ready)
        return table;
    lrtrain_table_free(table);
    return nullptr;
}

static lrtrain_table *read_table(Reading *reading, const char *path,
                                 const lrtrain_read_options *options) {
    lrtrain_error *error = &reading->context->error;
    lrtrain_table *table = lr_table_new(error);
    Syntax syntax;
    const char *formula = options && !reading->known ? options->formula : nullptr;
    reading->syntax = formula ? &syntax : nullptr;
    const bool is_ready = table &&
                          (!formula || lr_parse_formula(&syntax, formula, &table->arena, error)) &&
                          lr_load(reading, path, options, table) &&
                          (reading->purpose == FOR_INSPECTION || lr_prepare_table(reading, table));
    lr_reading_close(reading);
    reading->syntax = nullptr;
    return finished(table, is_ready);
}

lrtrain_table *lrtrain_read(lrtrain_context *context, const char *path,
                            const lrtrain_read_options *options) {
    return read_table(&(Reading){.context = context, .purpose = FOR_TRAINING}, path, options);
}

/* A formula's terms depend on the rows, so those are kept. */
lrtrain_table *lrtrain_inspect(lrtrain_context *context, const char *path,
                               const lrtrain_read_options *options) {
    return read_table(
        &(Reading){.context = context,
                   .purpose = options && options->formula ? FOR_TRAINING : FOR_INSPECTION},
        path, options);
}

lrtrain_table *lr_read_with_schema(lrtrain_context *context, const char *path,
                                   const lrtrain_read_options *options, const Schema *schema) {
    return read_table(&(Reading){.context = context, .purpose = FOR_SCORING, .known = schema}, path,
                      options);
}

lrtrain_table *lrtrain_read_like(lrtrain_context *context, const char *path,
                                 const lrtrain_read_options *options,
                                 const lrtrain_table *training) {
    return read_table(&(Reading){.context = context,
                                 .purpose = FOR_SCORING,
                                 .known = training->schema,
                                 .training = training},
                      path, options);
}

lrtrain_table *lrtrain_table_from_arrays(lrtrain_context *context, const lrtrain_arrays *arrays) {
    lrtrain_error *error = &context->error;
    lrtrain_table *table = lr_table_of_arrays(context, arrays);
    Syntax syntax;
    if (!table || !arrays->formula)
        return table;
    bool is_ready = lr_parse_formula(&syntax, arrays->formula, &table->arena, error);
    bool has_y = false;
    for (const Node *node = syntax.names; is_ready && node; node = node->next_name) {
        const Column *column = lr_find_column(table->schema, node->name);
        has_y |= node->is_on_left && strcmp(node->name, table->schema->target.name) == 0;
        if (column && node->is_on_left)
            table->own_schema.features[column - table->schema->features].is_on_left = true;
        is_ready = !node->is_factor || node->is_on_left ||
                   lr_formula_fault(&syntax, node->at, error, "arrays hold no categories");
    }
    is_ready =
        is_ready && (has_y || lr_formula_fault(&syntax, 0, error, "the left side must use y"));
    return finished(table, is_ready && prepare(&(Dataset){context, table, &(lrtrain_read_options){},
                                                          .syntax = &syntax}));
}
