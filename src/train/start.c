/* Where training starts: from --init's numbers, or from a saved model. */
#include "train/study.h"

#include "model/model.h"

/* Past this, the first cost could overflow. */
constexpr double LARGEST_START = 1e100;

static bool wrong_init_count(const Design *design, size_t given, Arena *arena,
                             lrtrain_error *error) {
    Phrase names = {};
    for (size_t t = 0; t < smaller(design->term_count, 100); t++)
        lr_phrase_list(&names, "%s",
                       lr_excerpt(text_of(lr_term_name(&design->terms[t], arena))).text);
    return BAD_USAGE(error, "--init has %zu value%s, and the model has %zu: %s%s", given,
                     plural(given), design->term_count * design->response->outputs, names.text,
                     design->response->outputs > 1 ? ", for each class in turn" : "");
}

static bool take_numbers(Trial *trial, const Design *whole, double *raw) {
    const Design *design = &trial->design;
    const lrtrain_settings *settings = &trial->problem.settings;
    const double *value = settings->init;
    if (settings->init_count != whole->term_count * whole->response->outputs)
        return wrong_init_count(whole, settings->init_count, &trial->arena,
                                error_of(&trial->problem.objective));
    for (size_t first = 0; first < theta_size(design); first += design->parameters) {
        for (size_t t = 0; t < whole->term_count; t++, value++) {
            const Term *term = lr_same_term(design, &whole->terms[t]); /* a fold may lack it */
            if (term)
                raw[first + term->parameter] = *value;
        }
    }
    return true;
}

/* Names mostly come in the same order, so each search starts where the last one ended. */
size_t *lr_match_terms(const Design *design, const char *const *names, size_t count, Arena *arena) {
    const size_t terms = design->term_count;
    const char **own = NEW(arena, const char *, terms);
    size_t *parameters = NEW(arena, size_t, count);
    for (size_t t = 0; own && t < terms; t++)
        own[t] = lr_term_name(&design->terms[t], arena);
    for (size_t i = 0, last = 0; !arena->failed && i < count; i++) {
        size_t tries = 0;
        while (tries < terms && strcmp(own[(last + tries) % terms], names[i]) != 0)
            tries++;
        last = tries < terms ? (last + tries) % terms : last;
        parameters[i] = tries < terms ? design->terms[last].parameter : NO_TERM;
    }
    return parameters;
}

static bool has_same_classes(const Response *saved, const Response *own) {
    bool is_same = saved->outputs == own->outputs;
    for (size_t c = 0; is_same && c < smaller(saved->class_count, own->class_count); c++)
        is_same = strcmp(saved->names[c], own->names[c]) == 0;
    return is_same;
}

static bool take_model(Trial *trial, const lrtrain_model *model, bool is_whole, double *raw) {
    const Design *design = &trial->design, *saved = &model->design;
    lrtrain_context *context = trial->problem.objective.executor->context;
    const char **names = NEW(&trial->arena, const char *, saved->term_count);
    double *values = NEW(&trial->arena, double, saved->parameters);
    for (size_t t = 0; names && t < saved->term_count; t++)
        names[t] = lr_term_name(&saved->terms[t], &trial->arena);
    const size_t *parameters = lr_match_terms(design, names, saved->term_count, &trial->arena);
    if (!arena_ok(&trial->arena, &context->error))
        return false;
    if (!has_same_classes(saved->response, design->response))
        return BAD_USAGE(&context->error, "--init: that model's classes are not those of %s",
                         lr_excerpt(text_of(design->schema->target.name)).text);
    size_t matched = 0;
    Phrase unmatched = {};
    for (size_t t = 0; t < saved->term_count; t++)
        if (parameters[t] == NO_TERM)
            lr_phrase_list(&unmatched, "%s%s", unmatched.size ? "" : "; it also has ",
                           lr_excerpt(text_of(names[t])).text);
    for (size_t k = 0; k < design->response->outputs; k++) {
        lr_theta_to_file_units(saved, model->theta + k * saved->parameters, values);
        for (size_t t = 0; t < saved->term_count; t++) {
            if (parameters[t] == NO_TERM)
                continue;
            raw[k * design->parameters + parameters[t]] = values[saved->terms[t].parameter];
            matched += k == 0;
        }
    }
    for (size_t v = 0; is_whole && v < model->formula.variable_count; v++)
        if (model->formula.variables[v].degrees)
            lr_note(context, "--init: a spline's knots come from these rows, so on other rows than "
                             "that model's the start is only near it");
    if (is_whole && matched < larger(design->term_count, saved->term_count))
        lr_note(context,
                "--init: %zu of that model's %zu terms match by name, and %zu here start at 0%s",
                matched, saved->term_count, design->term_count - matched, unmatched.text);
    return true;
}

bool lr_trial_start(Trial *trial, const Design *whole) {
    const Design *design = &trial->design;
    const lrtrain_settings *settings = &trial->problem.settings;
    lrtrain_error *error = error_of(&trial->problem.objective);
    if (!settings->init_count && !settings->init_model)
        return true;
    double *raw = NEW(&trial->arena, double, theta_size(design)),
           *start = NEW(&trial->arena, double, theta_size(design));
    if (!arena_ok(&trial->arena, error) ||
        !(settings->init_model ? take_model(trial, settings->init_model, !whole, raw)
                               : take_numbers(trial, whole ? whole : design, raw)))
        return false;
    for (size_t j = 0; j < theta_size(design); j++)
        if (!(fabs(raw[j]) < LARGEST_START))
            return BAD_USAGE(error, "--init takes values below 1e100");
    for (size_t j = 0; j < theta_size(design); j += design->parameters)
        lr_theta_from_file_units(design, raw + j, start + j);
    trial->problem.start = start;
    return true;
}
