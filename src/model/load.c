/* Reads a model file, trusting none of it. */
#include "model/loader.h"

#include "base/decimal.h"
#include "csv/cell.h"
#include "csv/source.h"

static bool get_flag(const Loader *loader, const Json *object, const char *key, bool *flag) {
    const Json *member;
    return get(loader, object, key, JSON_BOOL, &member) && (*flag = member->number != 0, true);
}

static bool flag_or(const Json *object, const char *key, bool otherwise) {
    const Json *member = lr_json_member(object, key, JSON_BOOL);
    return member ? member->number != 0 : otherwise;
}

/* Format 1 did not record it. */
bool lr_load_unit(const Loader *loader, const Json *object, unsigned char *unit) {
    const Json *sign = lr_json_member(object, "unit", JSON_STRING);
    *unit = loader->version == 1 ? UNIT_UNKNOWN : 0;
    while (sign && *unit < CELL_UNITS && strcmp(sign->string, lr_unit_signs[*unit]) != 0)
        ++*unit;
    return *unit != CELL_UNITS || damaged(loader, "unit");
}

static bool get_strings(const Loader *loader, const Json *object, const char *key,
                        const char ***strings, size_t *count) {
    const Json *list;
    if (!get(loader, object, key, JSON_ARRAY, &list))
        return false;
    *strings = NEW(&loader->model->arena, const char *, list->count);
    *count = 0;
    bool ok = *strings || out_of_memory(loader->error);
    for (const Json *item = list->first; ok && item; item = item->next)
        ok = item->type == JSON_STRING ? keep_string(loader, item, &(*strings)[(*count)++])
                                       : damaged(loader, key);
    return ok;
}

/* Only 7.0 and 7,0 need one. */
double lr_level_value(const char *name) {
    const Cell cell = lr_classify(text_of(name));
    return cell.kind == CELL_COMMA ? cell.with_comma : cell.with_point;
}

/* Fails if the level is there already. */
static bool add_level(const Loader *loader, Levels *levels, const char *name, const char *key,
                      uint32_t *code) {
    const size_t expected = code_count(levels);
    /* Format 1 wrote each number in JSON's way. */
    *code = lr_level_add(
        levels, text_of(name),
        loader->version == 1 ? lr_parse_double(text_of(name)) : lr_level_value(name), 1);
    return *code == CODE_UNSEEN ? out_of_memory(loader->error)
                                : *code == expected || damaged(loader, key);
}

static bool read_target(const Loader *loader, const Json *root) {
    lrtrain_model *model = loader->model;
    Response *response = &model->response;
    Column *column = &model->schema.target;
    const Json *target;
    bool is_numeric;
    if (!get(loader, root, "target", JSON_OBJECT, &target) ||
        !get_name(loader, target, &column->name) ||
        !get_flag(loader, target, "numeric", &is_numeric) ||
        !get_flag(loader, target, "one_vs_rest", &response->is_one_vs_rest) ||
        !get_strings(loader, target, "classes", &response->names, &response->class_count))
        return false;
    const size_t count = response->class_count;
    column->is_category = !is_numeric;
    response->outputs = 1;
    if (count == 1 || count > MAX_CLASSES || (!count && !is_numeric) ||
        (response->is_one_vs_rest && count != 2))
        return damaged(loader, "classes");
    double values[MAX_CLASSES] = {NAN};
    const Json *list = lr_json_member(target, "values", JSON_ARRAY),
               *value = list ? list->first : nullptr;
    if (list && list->count != count)
        return damaged(loader, "values");
    column->levels.kind = list ? LEVELS_OF_NUMBERS : LEVELS_OF_TEXT;
    for (size_t c = 0; c < count; c++, value = value ? value->next : nullptr) {
        uint32_t code = 0;
        if (c < response->is_one_vs_rest)
            continue;
        if (!is_numeric &&
            !add_level(loader, &column->levels, response->names[c], "classes", &code))
            return false;
        values[c] = !is_numeric ? code
                    : value && value->type == JSON_NUMBER
                        ? value->number
                        : lr_parse_double(text_of(response->names[c]));
        if (!isfinite(values[c]))
            return damaged(loader, "classes");
    }
    column->is_zero_or_one = count == 2 && values[0] * values[1] == 0 && values[0] + values[1] == 1;
    return lr_load_unit(loader, target, &column->unit) &&
           (!count || lr_response_index(response, values, &model->arena, loader->error));
}

static bool read_kind(const Loader *loader, const Json *root) {
    lrtrain_model *model = loader->model;
    const Json *name;
    if (!get(loader, root, "model", JSON_STRING, &name) ||
        !get_number(loader, root, "threshold", &model->threshold))
        return false;
    if (!(model->threshold > 0 && model->threshold < 1))
        return damaged(loader, "threshold");
    for (lrtrain_model_kind kind = LRTRAIN_LOGISTIC; lrtrain_model_names[kind]; kind++) {
        const Loss *loss = lr_loss(kind, LRTRAIN_LOSS_AUTO); /* any other predicts the same */
        const bool suits = model->response.outputs > 1
                               ? loss->class_formula != NO_CLASS_FORMULA
                               : loss->link == LINK_IDENTITY || model->response.class_count;
        if (suits && strcmp(name->string, lrtrain_model_names[kind]) == 0)
            model->loss = loss;
    }
    return model->loss || damaged(loader, "model");
}

static bool read_category(const Loader *loader, const Json *object, const Json *levels,
                          Column *column, Feature *feature) {
    double fallback;
    bool is_numeric;
    if (!get_flag(loader, object, "numeric", &is_numeric) ||
        !get_number(loader, object, "fallback", &fallback))
        return false;
    if (levels->count > MAX_LEVELS + 1)
        return BAD_DATA(loader->error, "%s: a feature passes the limit of %d levels", loader->name,
                        MAX_LEVELS);
    if (!(fallback >= 0 && fallback < (double)levels->count))
        return damaged(loader, "fallback");
    column->levels.kind = !is_numeric            ? LEVELS_OF_TEXT
                          : loader->version == 1 ? LEVELS_OF_VALUES
                                                 : LEVELS_OF_NUMBERS;
    feature->fallback = (size_t)fallback;
    feature->has_baseline = flag_or(object, "baseline", true);
    feature->is_indicator = lr_json_member(object, "scale", JSON_NUMBER) != nullptr;
    if (feature->is_indicator && (levels->count != 2 || !feature->has_baseline))
        return damaged(loader, "levels");
    feature->levels = NEW(&loader->model->arena, uint32_t, levels->count);
    bool ok = feature->levels || out_of_memory(loader->error);
    for (const Json *level = levels->first; ok && level; level = level->next) {
        uint32_t *code = &feature->levels[feature->level_count++];
        ok = level->type == JSON_STRING
                 ? add_level(loader, &column->levels, level->string, "levels", code)
                 : level->type == JSON_NULL || damaged(loader, "levels");
    }
    return ok;
}

static bool read_feature(const Loader *loader, const Json *object, bool is_input, Schema *schema,
                         Feature *feature) {
    Column *column = &schema->features[schema->feature_count++];
    const Json *levels = lr_json_member(object, "levels", JSON_ARRAY);
    feature->column = column;
    column->is_category = levels != nullptr;
    column->slot = levels ? schema->codes++ : schema->numbers++;
    if (!get_name(loader, object, &column->name))
        return false;
    column->is_zero_or_one = flag_or(object, "binary", false);
    column->is_on_left = is_input && flag_or(object, "left", false);
    if (levels ? !read_category(loader, object, levels, column, feature)
               : !(get_number(loader, object, "fill", &feature->spread.mean) &&
                   lr_load_unit(loader, object, &column->unit)))
        return false;
    if (is_input && levels)
        lr_index_levels(feature, &loader->model->arena);
    return is_input || (levels && !feature->is_indicator) ||
           (get_number(loader, object, "center", &feature->center) &&
            get_number(loader, object, "scale", &feature->scale) &&
            (feature->scale > 1e-300 || damaged(loader, "scale")));
}

bool lr_load_features(const Loader *loader, const Json *list, bool are_inputs, Schema *schema,
                      Design *design) {
    Arena *arena = &loader->model->arena;
    if (list->count > MAX_COLUMNS)
        return BAD_DATA(loader->error, "%s: the model passes the limit of %d columns", loader->name,
                        MAX_COLUMNS);
    schema->numbers = 1;
    schema->features = NEW(arena, Column, list->count);
    design->schema = schema;
    design->features = NEW(arena, Feature, list->count);
    bool ok = arena_ok(arena, loader->error);
    for (const Json *item = list->first; ok && item; item = item->next)
        ok = read_feature(loader, item, are_inputs, schema,
                          &design->features[schema->feature_count]);
    return ok;
}

static bool read_design(const Loader *loader, const Json *root) {
    lrtrain_model *model = loader->model;
    const Json *features, *decimal;
    const char **na;
    model->design = (Design){.schema = &model->schema, .response = &model->response};
    if (!get_flag(loader, root, "bias", &model->design.has_bias) ||
        !get_strings(loader, root, "na", &na, &model->schema.na.count) ||
        !get(loader, root, "decimal", JSON_STRING, &decimal) ||
        !get(loader, root, "features", JSON_ARRAY, &features))
        return false;
    if (decimal->string[strspn(decimal->string, ".,")])
        return damaged(loader, "decimal");
    model->schema.decimal = *decimal->string;
    model->schema.na.items = na;
    model->schema.has_proportions =
        flag_or(lr_json_member(root, "target", JSON_OBJECT), "proportions", false) &&
        !model->schema.target.is_category;
    const Json *formula = lr_json_member(root, "formula", JSON_OBJECT);
    const bool ok = formula
                        ? lr_load_formula(loader, formula, features)
                        : lr_load_features(loader, features, false, &model->schema, &model->design);
    return ok && lr_design_lay_out(&model->design, &model->arena, loader->error);
}

/* Predictions use "scaled". People read "value", so the two must tell the same story. */
static bool values_agree(const Design *design, const double *theta, const double *written,
                         double *implied) {
    lr_theta_to_file_units(design, theta, implied);
    double largest_score = 1e-300, bias_parts = fabs(theta[0]);
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
        largest_score = fmax(largest_score, fabs(theta[term->parameter]));
        bias_parts += fabs(implied[term->parameter] * term->center);
    }
    for (const Term *term = design->terms; term < design->terms + design->term_count; term++) {
        const size_t j = term->parameter;
        const double size =
            largest_score / term->scale + (term->kind == TERM_BIAS ? bias_parts : 0);
        if (fabs(implied[j] - written[j]) > 1e-7 * size + 1e-12)
            return false;
    }
    return true;
}

static bool read_theta(const Loader *loader, const Json *root, Arena *scratch) {
    lrtrain_model *model = loader->model;
    const Design *design = &model->design;
    const Json *terms;
    if (!get(loader, root, "theta", JSON_ARRAY, &terms))
        return false;
    if (terms->count != design->term_count * model->response.outputs)
        return damaged(loader, "theta");
    model->theta = NEW(&model->arena, double, theta_size(design));
    double *written = NEW(scratch, double, 2 * design->parameters);
    if (!model->theta || !written)
        return out_of_memory(loader->error);
    const Json *item = terms->first;
    for (double *theta = model->theta; theta < model->theta + theta_size(design);
         theta += design->parameters) {
        for (size_t t = 0; t < design->term_count; t++, item = item->next) {
            const size_t j = design->terms[t].parameter;
            if (!get_number(loader, item, "scaled", &theta[j]) ||
                !get_number(loader, item, "value", &written[j]))
                return false;
        }
        if (!values_agree(design, theta, written, written + design->parameters))
            return BAD_DATA(loader->error,
                            "%s: the model is damaged: a term's \"value\" and \"scaled\" disagree",
                            loader->name);
    }
    return true;
}

/* Rows of a lower triangle, in the order of the terms, into the upper one or both. */
static bool read_triangle(const Loader *loader, const Json *rows, bool is_symmetric,
                          double **cells) {
    const Design *design = &loader->model->design;
    const size_t size = design->parameters;
    if (rows->count != design->term_count || rows->count > MOST_SAVED_TERMS)
        return damaged(loader, "covariance");
    *cells = NEW(&loader->model->arena, double, size *size);
    const Term *term = design->terms;
    for (const Json *row = rows->first; *cells && row; row = row->next, term++) {
        if (row->type != JSON_ARRAY || row->count != (size_t)(term - design->terms) + 1)
            return damaged(loader, "covariance");
        const Term *other = design->terms;
        for (const Json *cell = row->first; cell; cell = cell->next, other++) {
            if (cell->type != JSON_NUMBER)
                return damaged(loader, "covariance");
            (*cells)[other->parameter * size + term->parameter] = cell->number;
            if (is_symmetric)
                (*cells)[term->parameter * size + other->parameter] = cell->number;
        }
    }
    return arena_ok(&loader->model->arena, loader->error);
}

static bool read_covariance(const Loader *loader, const Json *root) {
    lrtrain_model *model = loader->model;
    Covariance *covariance = &model->covariance;
    const Json *object = lr_json_member(root, "covariance", JSON_OBJECT), *rows;
    if (!object)
        return true;
    if (!get(loader, object, "rows", JSON_ARRAY, &rows))
        return false;
    covariance->degrees = INFINITY;
    if (model->loss->link == LINK_IDENTITY &&
        !(get_number(loader, object, "degrees", &covariance->degrees) &&
          get_number(loader, object, "sigma", &covariance->sigma)))
        return false;
    if (model->response.outputs > 1 || !(covariance->degrees > 0))
        return damaged(loader, "covariance");
    const Json *factor = lr_json_member(object, "root", JSON_ARRAY);
    return read_triangle(loader, rows, true, &covariance->cells) &&
           (!factor || read_triangle(loader, factor, false, &covariance->root));
}

static bool read_model(Loader *loader, Arena *scratch) {
    const Buffer *text = &loader->model->text;
    const Json *root =
        lr_json_parse((Text){text->data, text->size}, loader->name, scratch, loader->error);
    const Json *format = lr_json_member(root, "format", JSON_STRING);
    if (!root)
        return false;
    if (!format || strcmp(format->string, MODEL_FORMAT) != 0)
        return BAD_DATA(loader->error,
                        "%s: this is not a model file; `lrtrain DATA -o FILE` writes one",
                        loader->name);
    if (!get_number(loader, root, "version", &loader->version))
        return false;
    const double version = loader->version;
    if (version > MODEL_VERSION)
        return BAD_DATA(loader->error,
                        "%s: the model has format version %s, and this lrtrain reads up to %d; use "
                        "a newer lrtrain",
                        loader->name, lr_numeral(version).text, MODEL_VERSION);
    return ((version >= 1 && version == floor(version)) || damaged(loader, "version")) &&
           read_target(loader, root) && read_kind(loader, root) && read_design(loader, root) &&
           read_theta(loader, root, scratch) && read_covariance(loader, root);
}

lrtrain_model *lr_model_parse(Buffer *text, const char *name, lrtrain_error *error) {
    lrtrain_model *model = buffer_ok(text, error) ? NEW_OWNER(lrtrain_model, error) : nullptr;
    if (!model) {
        lr_buffer_free(text);
        return nullptr;
    }
    Arena scratch = {};
    model->text = *text;
    *text = (Buffer){};
    const bool is_sound = read_model(&(Loader){model, name, error, 0}, &scratch);
    lr_arena_free(&scratch);
    if (is_sound)
        return model;
    lrtrain_model_free(model);
    return nullptr;
}

/* Only the start is looked at first, so that a data file given by mistake is refused at once. */
static bool read_text(const Source *source, Buffer *text, lrtrain_error *error) {
    char start[8] = "";
    if (!lr_source_read(source, 0, start,
                        source->size < sizeof start ? (size_t)source->size : sizeof start - 1,
                        error))
        return false;
    const char first = start[strspn(start, " \t\r\n\xef\xbb\xbf")];
    if (!source->size || (first && first != '{'))
        return BAD_DATA(error, "%s: this is not a model file; the model comes before the data",
                        source->name);
    if (source->size > MAX_MODEL_MIB * MIB)
        return BAD_DATA(error, "%s: the file passes the limit of %d MiB for a model", source->name,
                        MAX_MODEL_MIB);
    char *bytes = lr_buffer_room(text, (size_t)source->size);
    if (!bytes)
        return out_of_memory(error);
    text->size = (size_t)source->size;
    bytes[text->size] = '\0';
    return lr_source_read(source, 0, bytes, text->size, error);
}

lrtrain_model *lrtrain_model_load(lrtrain_context *context, const char *path) {
    Source source;
    Buffer text = {};
    lrtrain_error *error = &context->error;
    const bool has_text =
        lr_source_open(&source, path, nullptr, error) && read_text(&source, &text, error);
    lrtrain_model *model = has_text ? lr_model_parse(&text, source.name, error) : nullptr;
    lr_buffer_free(&text);
    lr_source_close(&source);
    return model;
}

const char *lrtrain_model_text(const lrtrain_model *model) {
    return model->text.data;
}

void lrtrain_model_free(lrtrain_model *model) {
    if (!model)
        return;
    lr_schema_free(&model->schema);
    model->formula.schema.target = (Column){}; /* its levels were the same */
    lr_schema_free(&model->formula.schema);
    lr_buffer_free(&model->text);
    lr_arena_free(&model->arena);
}
