/* The names of a file's columns, and which ones the options or a model mean. */
#include "table/reading.h"

static bool is_separator(char c) {
    return c == '_' || c == ' ' || c == '.' || c == '-';
}

static bool is_named_like_id(Text name) {
    static const char *const names[] = {
        "id",         "uid",        "uuid",     "guid",      "rowid",      "userid",
        "customerid", "identifier", "row",      "rownames",  "rowname",    "row.names",
        "row_names",  "row names",  "row_name", "rownumber", "row number", "row_number",
        "...1",       "index",      "#",        nullptr};
    Text rest = name;
    if (!name.size || lr_find_word(name, names) || lr_text_take(&rest, "Unnamed: "))
        return true;
    if (name.size < 3)
        return false;
    const Text id = text_of("id");
    const char *last = name.data + name.size - 2;
    const bool starts_word =
        is_separator(last[-1]) || (*last == 'I' && last[-1] == lower_case(last[-1]));
    return (lr_compare_folded((Text){last, 2}, id) == 0 && starts_word) ||
           (lr_compare_folded((Text){name.data, 2}, id) == 0 && is_separator(name.data[2]));
}

/* Gives the field a name that is not taken yet, and takes it. */
static bool name_uniquely(Reading *reading, Dictionary *taken, size_t index, Phrase *renamed) {
    Field *field = &reading->fields[index];
    const char *written = reading->dialect.has_header ? reading->dialect.names[index] : "";
    field->is_unnamed = !*written;
    field->is_named_like_id = reading->dialect.has_header && is_named_like_id(text_of(written));
    const char *base = *written ? written : lr_arena_format(&reading->arena, "col%zu", index + 1);
    for (field->name = base; field->name;) {
        const Text name = text_of(field->name);
        if (dictionary_find(taken, name, hash_text(name)) == NOT_FOUND) {
            if (field->name != base)
                lr_phrase_list(renamed, "%s", field->name);
            return lr_dictionary_add(taken, name, hash_text(name)) != NOT_FOUND;
        }
        field->name = lr_arena_format(&reading->arena, "%s.%zu", field->name, index + 1);
    }
    return false;
}

static Text fold(Reading *reading, Text name) {
    char *folded = lr_arena_text(&reading->arena, name.data, name.size);
    for (size_t i = 0; folded && i < name.size; i++)
        folded[i] = lower_case(folded[i]);
    return folded ? (Text){folded, name.size} : name;
}

static bool index_folded(Reading *reading, size_t index) {
    const Text name = fold(reading, text_of(reading->fields[index].name));
    if (dictionary_find(&reading->folded_names, name, hash_text(name)) != NOT_FOUND)
        return true;
    const size_t entry = lr_dictionary_add(&reading->folded_names, name, hash_text(name));
    if (entry != NOT_FOUND)
        reading->folded_names.entries[entry].count = index;
    return entry != NOT_FOUND;
}

bool lr_name_fields(Reading *reading) {
    const size_t width = reading->dialect.width;
    reading->fields = NEW(&reading->arena, Field, width);
    reading->order = NEW(&reading->arena, size_t, width);
    Phrase renamed = {};
    bool named = !reading->arena.failed;
    for (size_t i = 0; named && i < width; i++)
        named = name_uniquely(reading, &reading->names, i, &renamed) && index_folded(reading, i);
    if (renamed.size)
        lr_note(reading->context, "columns that repeat a name also take their number: %s",
                renamed.text);
    return named || out_of_memory(&reading->context->error);
}

static size_t find_by_name(Reading *reading, Text name) {
    const size_t exact = dictionary_find(&reading->names, name, hash_text(name));
    if (exact != NOT_FOUND)
        return exact;
    name = fold(reading, name);
    const size_t entry = dictionary_find(&reading->folded_names, name, hash_text(name));
    return entry == NOT_FOUND ? NOT_FOUND : reading->folded_names.entries[entry].count;
}

static size_t find_by_name_or_number(Reading *reading, Text name) {
    name = lr_text_trim(name);
    const size_t index = find_by_name(reading, name);
    size_t number = 0;
    for (size_t i = 0; i < name.size && number <= MAX_COLUMNS; i++)
        number = is_digit(name.data[i]) ? number * 10 + (size_t)(name.data[i] - '0') : NOT_FOUND;
    return index == NOT_FOUND && number >= 1 && number <= reading->dialect.width ? number - 1
                                                                                 : index;
}

static Suggestion nearest_name(const Reading *reading, Text name) {
    Suggestion suggestion = {name, "", SIZE_MAX};
    for (size_t i = 0; i < reading->dialect.width; i++)
        lr_suggest(&suggestion, reading->fields[i].name);
    return suggestion;
}

static bool no_such_column(const Reading *reading, const char *option, Text name) {
    return BAD_USAGE(&reading->context->error,
                     "%s: %s has no column \"%s\"; the nearest of its %zu is \"%s\"", option,
                     reading->source.name, lr_excerpt(name).text, reading->dialect.width,
                     lr_excerpt(text_of(nearest_name(reading, name).best)).text);
}

bool lr_find_fields(Reading *reading, const char *option, lrtrain_list list, Buffer *indices) {
    for (size_t item = 0; item < list.count; item++) {
        for (const char *rest = list.items[item]; *rest;) {
            /* A name may hold commas, so one that is not found takes in the next piece. */
            const size_t first_piece = strcspn(rest, ",");
            size_t size = first_piece, index;
            while ((index = find_by_name_or_number(reading, (Text){rest, size})) == NOT_FOUND &&
                   rest[size])
                size += 1 + strcspn(rest + size + 1, ",");
            if (index == NOT_FOUND)
                return no_such_column(reading, option, (Text){rest, first_piece});
            lr_buffer_add(indices, &index, sizeof index);
            rest += size + (rest[size] == ',');
        }
    }
    return buffer_ok(indices, &reading->context->error);
}

static bool contradiction(const Reading *reading, const Field *field, const char *option) {
    static const char *const uses[] = {"in --drop", "in --features", "the target", "the weights"};
    return BAD_USAGE(&reading->context->error, "%s: \"%s\" is already %s", option,
                     lr_excerpt(text_of(field->name)).text, uses[field->asked]);
}

static bool assign_role(Reading *reading, const char *option, const char *name, Role role) {
    if (!name)
        return true;
    const size_t index = find_by_name_or_number(reading, text_of(name));
    if (index == NOT_FOUND)
        return no_such_column(reading, option, text_of(name));
    Field *field = &reading->fields[index];
    if (field->asked)
        return contradiction(reading, field, option);
    field->asked = role;
    return true;
}

static void put_in_order(Reading *reading, Field *field) {
    if (!field->is_ordered)
        reading->order[reading->ordered++] = (size_t)(field - reading->fields);
    field->is_ordered = true;
}

typedef enum { LIST_DROP, LIST_FEATURES, LIST_CATEGORICAL } ListKind;

static bool assign_list(Reading *reading, ListKind kind, lrtrain_list list) {
    static const char *const options[] = {"--drop", "--features", "--categorical"};
    Buffer found = {};
    bool ok = lr_find_fields(reading, options[kind], list, &found);
    const size_t *indices = (const size_t *)(const void *)found.data;
    for (size_t i = 0; ok && i < found.size / sizeof *indices; i++) {
        Field *field = &reading->fields[indices[i]];
        if (kind == LIST_CATEGORICAL) {
            field->is_categorical = true;
            ok = field->asked != ROLE_WEIGHTS || contradiction(reading, field, options[kind]);
        } else if (field->asked > ROLE_FEATURE || (kind == LIST_FEATURES && field->is_dropped)) {
            ok = contradiction(reading, field, options[kind]);
        } else if (kind == LIST_DROP) {
            field->is_dropped = true;
        } else if (!field->asked) {
            field->asked = ROLE_FEATURE;
            put_in_order(reading, field);
            reading->lists_features = true;
        }
    }
    lr_buffer_free(&found);
    return ok;
}

static bool match_column(Reading *reading, const Column *column, Role role) {
    const Text name = text_of(column->name);
    const size_t index = find_by_name(reading, name);
    if (index == NOT_FOUND || reading->fields[index].asked) {
        const Suggestion nearest = nearest_name(reading, name);
        Phrase advice = {};
        if (2 * nearest.distance <= name.size)
            lr_phrase_add(&advice, "; the nearest is \"%s\"",
                          lr_excerpt(text_of(nearest.best)).text);
        return BAD_DATA(&reading->context->error, "%s: there is no column \"%s\", which %s%s",
                        reading->source.name, lr_excerpt(name).text,
                        role == ROLE_TARGET ? "is the target" : "the model needs", advice.text);
    }
    reading->fields[index].asked = role;
    reading->fields[index].known = column;
    return true;
}

static bool lacks_column(const Reading *poor, const Reading *rich, const Field *field) {
    const bool names_differ = poor->dialect.has_header != rich->dialect.has_header;
    const Suggestion nearest = nearest_name(poor, text_of(field->name));
    Phrase advice = {};
    if (names_differ)
        lr_phrase_add(&advice, "; only one of them has a header, and every file needs its own");
    else if (2 * nearest.distance <= nearest.typed.size &&
             dictionary_find(&rich->names, text_of(nearest.best),
                             hash_text(text_of(nearest.best))) == NOT_FOUND)
        lr_phrase_add(&advice, "; the nearest is \"%s\"", lr_excerpt(text_of(nearest.best)).text);
    return BAD_DATA(&poor->context->error, "%s: there is no column \"%s\", which %s has%s",
                    poor->source.name, lr_excerpt(text_of(field->name)).text, rich->source.name,
                    advice.text);
}

bool lr_match_fields(Reading *file, const Reading *whole) {
    size_t *columns = NEW(&file->arena, size_t, whole->dialect.width);
    Reading rich = *whole;
    rich.context = file->context;
    for (size_t i = 0; columns && i < whole->dialect.width; i++) {
        columns[i] = find_by_name(file, text_of(whole->fields[i].name));
        if (columns[i] == NOT_FOUND || file->fields[columns[i]].whole)
            return lacks_column(file, whole, &whole->fields[i]);
        file->fields[columns[i]].whole = &whole->fields[i];
        file->fields[columns[i]].known = whole->fields[i].known;
    }
    for (size_t i = 0; columns && i < file->dialect.width; i++)
        if (!file->fields[i].whole)
            return lacks_column(&rich, file, &file->fields[i]);
    file->columns = columns;
    return arena_ok(&file->arena, &file->context->error);
}

static bool match_schema(Reading *reading) {
    const Schema *schema = reading->known;
    for (size_t i = 0; i < schema->feature_count; i++)
        if (!(schema->features[i].is_on_left && reading->purpose == FOR_PREDICTION) &&
            !match_column(reading, &schema->features[i], ROLE_FEATURE))
            return false;
    if (reading->purpose == FOR_PREDICTION)
        return true;
    if (!reading->options.target && !match_column(reading, &schema->target, ROLE_TARGET))
        return false;
    if (!assign_role(reading, "--target", reading->options.target, ROLE_TARGET))
        return false;
    for (size_t i = 0; i < reading->dialect.width; i++)
        if (reading->fields[i].asked == ROLE_TARGET)
            reading->fields[i].known = &schema->target;
    return true;
}

static Field *field_of(Reading *reading, const Node *node) {
    return &reading->fields[find_by_name(reading, text_of(node->name))];
}

static bool find_formula_names(Reading *reading, Arena *lasting) {
    for (Node *node = reading->syntax->names; node; node = node->next_name) {
        const Text name = text_of(node->name);
        if (find_by_name(reading, name) == NOT_FOUND)
            return lr_formula_fault(reading->syntax, node->at, &reading->context->error,
                                    "%s has no column \"%s\"; the nearest of its %zu is \"%s\"",
                                    reading->source.name, lr_excerpt(name).text,
                                    reading->dialect.width,
                                    lr_excerpt(text_of(nearest_name(reading, name).best)).text);
        if (!(node->name = lr_arena_string(lasting, field_of(reading, node)->name)))
            return out_of_memory(&reading->context->error);
    }
    return true;
}

/* A left side that must be worked out is read as one of its columns, and the rest as features. */
static bool assign_formula(Reading *reading) {
    const Syntax *syntax = reading->syntax;
    lrtrain_error *error = &reading->context->error;
    const lrtrain_read_options *options = &reading->options;
    if (options->target || options->features.count || options->drop.count)
        return BAD_USAGE(error, "--formula takes the place of --target, --features and --drop");
    if (!find_formula_names(reading, syntax->arena))
        return false;
    for (const Node *node = syntax->names; node; node = node->next_name) {
        Field *field = field_of(reading, node);
        field->is_categorical |= node->is_factor;
        if (!node->is_on_left && !node->is_removed)
            field->asked = ROLE_FEATURE;
    }
    bool has_target = false;
    for (const Node *node = syntax->names; node; node = node->next_name) {
        Field *field = field_of(reading, node);
        if (node->is_on_left && !field->asked) {
            field->is_on_left = has_target;
            field->asked = has_target ? ROLE_FEATURE : ROLE_TARGET;
            has_target = true;
        }
        field->is_dropped |= !field->asked && node->is_alone && !syntax->crosses_dot;
    }
    reading->lists_features = !syntax->has_dot;
    return has_target ||
           lr_formula_fault(syntax, syntax->left->at, error,
                            "the left side needs a column that is not on the right too");
}

/* Weights may be among a formula's columns, as the trials are in I(k/n). */
static bool assign_weights(Reading *reading) {
    const char *name = reading->options.weights;
    const size_t index = name ? find_by_name_or_number(reading, text_of(name)) : NOT_FOUND;
    if (index == NOT_FOUND || !(reading->syntax || (reading->known && reading->known->formula)) ||
        reading->fields[index].asked != ROLE_FEATURE)
        return assign_role(reading, "--weights", name, ROLE_WEIGHTS);
    reading->weights = &reading->fields[index];
    return true;
}

static bool assign_cluster(Reading *reading) {
    const char *name = reading->options.cluster;
    const size_t index = name ? find_by_name_or_number(reading, text_of(name)) : NOT_FOUND;
    if (index == NOT_FOUND)
        return !name || no_such_column(reading, "--cluster", text_of(name));
    Field *field = &reading->fields[index];
    if (field->asked > ROLE_FEATURE)
        return contradiction(reading, field, "--cluster");
    field->is_cluster_only = !field->asked;
    field->asked = ROLE_FEATURE;
    field->is_dropped = false;
    reading->cluster = field;
    return true;
}

bool lr_assign_fields(Reading *reading) {
    const lrtrain_read_options *options = &reading->options;
    const bool assigned =
        reading->known
            ? match_schema(reading) &&
                  (reading->purpose == FOR_PREDICTION || assign_weights(reading))
            : (reading->syntax ? assign_formula(reading)
                               : assign_role(reading, "--target", options->target, ROLE_TARGET)) &&
                  assign_weights(reading) && assign_list(reading, LIST_DROP, options->drop) &&
                  assign_list(reading, LIST_FEATURES, options->features) &&
                  assign_list(reading, LIST_CATEGORICAL, options->categorical) &&
                  assign_cluster(reading);
    for (size_t i = 0; assigned && i < reading->dialect.width; i++)
        put_in_order(reading, &reading->fields[i]);
    return arena_ok(&reading->arena, &reading->context->error) && assigned;
}
