#include "cli/values.h"

#include "base/bounds.h"
#include "base/decimal.h"

const OptionId grid_options[GRID_AXES] = {OPT_MODEL,    OPT_LOSS,       OPT_MODE,     OPT_OPTIMIZER,
                                          OPT_SCHEDULE, OPT_LR,         OPT_MOMENTUM, OPT_L2,
                                          OPT_L1,       OPT_BATCH_SIZE, OPT_SEED};

static bool bad_value(OptionId option, const char *text, const char *wanted, lrtrain_error *error) {
    return BAD_USAGE(error, "--%s takes %s, not \"%s\"", options[option].name, wanted,
                     lr_excerpt(text_of(text)).text);
}

static bool is_spelling_of(const char *text, const char *choice) {
    for (; *text && *choice; text++, choice++)
        if (lower_case(*text) != *choice && !(strchr("-_", *text) && strchr("-_", *choice)))
            return false;
    return !*text && !*choice;
}

bool parse_choice(OptionId option, const char *text, int *value, lrtrain_error *error) {
    if (!text)
        return true;
    const char *const *choices = options[option].choices;
    Suggestion suggestion = {.typed = text_of(text)};
    Phrase all = {};
    for (int i = 0; choices[i]; i++) {
        if (is_spelling_of(option == OPT_MODE && is_spelling_of(text, "sgd") ? "stochastic" : text,
                           choices[i]))
            return *value = i, true;
        lr_suggest(&suggestion, choices[i]);
        lr_phrase_list(&all, "%s", choices[i]);
    }
    return BAD_USAGE(error, "--%s takes one of %s; the nearest to \"%s\" is %s",
                     options[option].name, all.text, lr_excerpt(suggestion.typed).text,
                     suggestion.best);
}

bool parse_figure(const char **text, int *kind, lrtrain_error *error) {
    const char *equals = strchr(*text, '=');
    if (!equals)
        return bad_value(OPT_FIGURE, *text, "a kind and a file, such as surface=bowl.svg", error);
    const Excerpt name = lr_excerpt((Text){*text, (size_t)(equals - *text)});
    *text = equals + 1;
    return parse_choice(OPT_FIGURE, name.text, kind, error);
}

const char *init_path(const Arguments *arguments) {
    const char *text = value_of(arguments, OPT_INIT);
    const bool is_list =
        text && (strchr(text, ',') ? !strstr(text, ".json")
                                   : !isnan(lr_parse_double(lr_text_trim(text_of(text)))));
    return is_list ? nullptr : text;
}

static bool parse_amount(OptionId option, const char *text, bool may_be_zero, double *value,
                         lrtrain_error *error) {
    if (!text)
        return true;
    *value = lr_parse_double(text_of(text));
    return (isfinite(*value) && (*value > 0 || (*value == 0 && may_be_zero))) ||
           bad_value(option, text, may_be_zero ? "a number of 0 or more" : "a number above 0",
                     error);
}

bool parse_fraction(OptionId option, const char *text, double *value, lrtrain_error *error) {
    if (text)
        *value = lr_parse_double(text_of(text));
    return !text || (*value > 0 && *value < 1) ||
           bad_value(option, text, "a number between 0 and 1", error);
}

static bool parse_count(OptionId option, const char *text, int64_t least, int64_t most,
                        int64_t *value, lrtrain_error *error) {
    if (!text)
        return true;
    const double number = lr_parse_double(text_of(text));
    if (number >= (double)least && number <= (double)most && number == floor(number))
        return *value = (int64_t)number, true;
    Phrase wanted = {};
    lr_phrase_add(&wanted, "a whole number from %lld to %lld", (long long)least, (long long)most);
    return bad_value(option, text, wanted.text, error);
}

constexpr int64_t LARGEST_COUNT = 999'999'999'999'999;

static bool parse_size(const char *text, size_t *bytes, lrtrain_error *error) {
    if (!text)
        return true;
    static const char units[] = "kmgt";
    const Text number = {text, strspn(text, "0123456789.")};
    const char *unit = text[number.size] ? strchr(units, lower_case(text[number.size])) : nullptr;
    const char *rest = text + number.size + (unit != nullptr);
    const double size = ldexp(lr_parse_double(number), unit ? 10 * (int)(unit - units + 1) : 0);
    if (!(size >= 1024) ||
        (*rest && !lr_find_word(text_of(rest), (const char *const[]){"B", "iB", nullptr})))
        return bad_value(OPT_MEMORY, text, "a size such as 512M or 4G", error);
    *bytes = size < (double)(SIZE_MAX / 4) ? (size_t)size : SIZE_MAX / 4;
    return true;
}

bool read_machine_options(const Arguments *arguments, lrtrain_context *context) {
    int64_t threads = context->threads;
    if (!parse_count(OPT_THREADS, value_of(arguments, OPT_THREADS), 1, MAX_THREADS, &threads,
                     &context->error))
        return false;
    context->threads = (unsigned)threads;
    return parse_size(value_of(arguments, OPT_MEMORY), &context->memory, &context->error);
}

static bool parse_character(OptionId option, const char *text, char *character,
                            lrtrain_error *error) {
    static const struct {
        const char *name;
        char character;
    } names[] = {{"tab", '\t'},      {"\\t", '\t'}, {"space", ' '}, {"comma", ','},
                 {"semicolon", ';'}, {"bar", '|'},  {"point", '.'}};
    if (!text)
        return true;
    *character = *text;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(text, names[i].name) == 0)
            return *character = names[i].character, true;
    return strlen(text) == 1 || bad_value(option, text, "one character", error);
}

/* Whether the options ask for a classifier in every run. */
static bool asks_for_classes(const Arguments *arguments) {
    const char *models = value_of(arguments, OPT_MODEL);
    for (const char *at = models; at && *at; at++)
        if (lr_compare_folded((Text){at, strcspn(at, ", ")},
                              text_of(lrtrain_model_names[LRTRAIN_LINEAR])) == 0)
            return false;
    return models || is_given(arguments, OPT_POSITIVE);
}

/* Whether every run is a logistic model that is to make its own classes. */
static bool allows_proportions(const Arguments *arguments) {
    const char *model = value_of(arguments, OPT_MODEL);
    return model && is_spelling_of(model, lrtrain_model_names[LRTRAIN_LOGISTIC]) &&
           !is_given(arguments, OPT_POSITIVE);
}

bool asks_for_stats(const Arguments *arguments) {
    return is_given(arguments, OPT_STATS) || is_given(arguments, OPT_ROBUST) ||
           is_given(arguments, OPT_CLUSTER) || is_given(arguments, OPT_FIRTH);
}

bool read_file_options(const Arguments *arguments, lrtrain_read_options *read,
                       lrtrain_error *error) {
    const lrtrain_list *values = arguments->values;
    int64_t skip = 0;
    int missing = -1;
    const bool is_sampled = is_given(arguments, OPT_SAMPLING_WEIGHTS);
    *read = (lrtrain_read_options){
        .target = value_of(arguments, OPT_TARGET),
        .weights = value_of(arguments, is_sampled ? OPT_SAMPLING_WEIGHTS : OPT_WEIGHTS),
        .sampling_weights = is_sampled,
        .literal = is_given(arguments, OPT_LITERAL),
        .classes = asks_for_classes(arguments),
        .proportions = allows_proportions(arguments),
        .formula = value_of(arguments, OPT_FORMULA),
        .cluster = value_of(arguments, OPT_CLUSTER),
        .more_paths = more_data(arguments),
        .baselines = values[OPT_BASELINE],
        .features = values[OPT_FEATURES],
        .drop = values[OPT_DROP],
        .categorical = values[OPT_CATEGORICAL],
        .na = values[OPT_NA],
        .encoding = value_of(arguments, OPT_ENCODING),
        .header = is_given(arguments, OPT_HEADER)      ? LRTRAIN_HEADER_YES
                  : is_given(arguments, OPT_NO_HEADER) ? LRTRAIN_HEADER_NO
                                                       : LRTRAIN_HEADER_AUTO};
    const bool ok =
        parse_character(OPT_DELIMITER, value_of(arguments, OPT_DELIMITER), &read->delimiter,
                        error) &&
        parse_character(OPT_DECIMAL, value_of(arguments, OPT_DECIMAL), &read->decimal, error) &&
        parse_count(OPT_SKIP, value_of(arguments, OPT_SKIP), 0, INT32_MAX, &skip, error) &&
        parse_choice(OPT_MISSING, value_of(arguments, OPT_MISSING), &missing, error);
    read->skip = (size_t)skip;
    read->missing = (lrtrain_missing)(missing + 1);
    return ok;
}

lrtrain_list split_list(const char *text, Arena *arena) {
    const char **items = text ? NEW(arena, const char *, strlen(text) + 1) : nullptr;
    size_t count = 0;
    for (size_t size; items; text += size + 1) {
        size = strcspn(text, ",");
        const Text item = lr_text_trim((Text){text, size});
        items[count++] = lr_arena_text(arena, item.data, item.size);
        if (!text[size])
            break;
    }
    return (lrtrain_list){items, arena->failed ? 0 : count};
}

lrtrain_list split_ranges(const char *text, Arena *arena) {
    const lrtrain_list pieces = split_list(text, arena);
    if (!text || !strstr(text, ".."))
        return pieces;
    const char **items = NEW(arena, const char *, MOST_RUNS + 1);
    size_t count = 0;
    for (size_t i = 0; items && i < pieces.count && count <= MOST_RUNS; i++) {
        const char *piece = pieces.items[i], *dots = strstr(piece, "..");
        const double first = dots ? lr_parse_double((Text){piece, (size_t)(dots - piece)})
                                  : (double)NAN,
                     last = dots ? lr_parse_double(text_of(dots + 2)) : (double)NAN;
        if (!(first <= last))
            items[count++] = piece;
        for (size_t k = 0; first + (double)k <= last && count <= MOST_RUNS; k++)
            items[count++] = lr_arena_string(arena, lr_numeral(first + (double)k).text);
    }
    return (lrtrain_list){items, arena->failed ? 0 : count};
}

static bool parse_init(const char *text, lrtrain_settings *settings, Arena *arena,
                       lrtrain_error *error) {
    const lrtrain_list items = split_list(text, arena);
    double *init = NEW(arena, double, items.count);
    if (!arena_ok(arena, error))
        return false;
    for (size_t i = 0; i < items.count; i++) {
        init[i] = lr_parse_double(text_of(items.items[i]));
        if (!isfinite(init[i]))
            return bad_value(OPT_INIT, items.items[i], "numbers with commas between them", error);
    }
    settings->init = init;
    settings->init_count = items.count;
    return true;
}

bool read_settings(const Arguments *arguments, lrtrain_settings *settings, Arena *arena,
                   lrtrain_error *error) {
    *settings = lrtrain_default_settings();
    settings->positive = value_of(arguments, OPT_POSITIVE);
    settings->bias = !is_given(arguments, OPT_NO_BIAS);
    settings->scale = !is_given(arguments, OPT_NO_SCALE);
    settings->shuffle = !is_given(arguments, OPT_NO_SHUFFLE);
    settings->balance = is_given(arguments, OPT_BALANCE);
    settings->stats = asks_for_stats(arguments);
    settings->robust = is_given(arguments, OPT_ROBUST);
    settings->firth = is_given(arguments, OPT_FIRTH) ? LRTRAIN_FIRTH_ALWAYS : LRTRAIN_FIRTH_AUTO;
    settings->trace = is_given(arguments, OPT_TRACE) ? LRTRAIN_TRACE_STEPS : LRTRAIN_NO_TRACE;
    int64_t patience = 0, folds = 0;
    const bool ok =
        parse_count(OPT_EPOCHS, value_of(arguments, OPT_EPOCHS), 0, MAX_EPOCHS, &settings->epochs,
                    error) &&
        parse_count(OPT_PATIENCE, value_of(arguments, OPT_PATIENCE), 1, MAX_EPOCHS, &patience,
                    error) &&
        parse_count(OPT_CV, value_of(arguments, OPT_CV), 2, MAX_FOLDS, &folds, error) &&

        parse_amount(OPT_TOL, value_of(arguments, OPT_TOL), true, &settings->tol, error) &&
        parse_fraction(OPT_HOLDOUT, value_of(arguments, OPT_HOLDOUT), &settings->holdout, error) &&
        parse_fraction(OPT_THRESHOLD, value_of(arguments, OPT_THRESHOLD), &settings->threshold,
                       error) &&
        (init_path(arguments) || parse_init(value_of(arguments, OPT_INIT), settings, arena, error));
    settings->patience = (size_t)patience;
    settings->folds = (size_t)folds;

    return ok;
}

bool read_grid_value(OptionId option, const char *text, lrtrain_settings *settings,
                     lrtrain_error *error) {
    int choice = 0;
    int64_t seed = 0;
    if (options[option].choices && !parse_choice(option, text, &choice, error))
        return false;
    switch (option) {
    case OPT_MODEL:
        settings->model = (lrtrain_model_kind)(choice + 1);
        return true;
    case OPT_LOSS:
        settings->loss = (lrtrain_loss)(choice + 1);
        return true;
    case OPT_MODE:
        settings->mode = (lrtrain_mode)choice;
        return true;
    case OPT_OPTIMIZER:
        settings->optimizer = (lrtrain_optimizer)(choice + 1);
        return true;
    case OPT_SCHEDULE:
        settings->schedule = (lrtrain_schedule)(choice + 1);
        return true;
    case OPT_SEED:
        if (!parse_count(option, text, 0, LARGEST_COUNT, &seed, error))
            return false;
        settings->seed = (uint64_t)seed;
        return true;
    case OPT_MOMENTUM:
        settings->momentum = lr_parse_double(text_of(text));
        return (settings->momentum >= 0 && settings->momentum < 1) ||
               bad_value(option, text, "a number from 0 to below 1", error);
    case OPT_BATCH_SIZE:
        return parse_count(option, text, 1, LARGEST_COUNT, &settings->batch_size, error);
    default:
        if (option != OPT_LR && is_spelling_of(text, "auto")) {
            *(option == OPT_L2 ? &settings->l2 : &settings->l1) = LRTRAIN_CHOSEN;
            return true;
        }
        return parse_amount(option, text, option != OPT_LR,
                            option == OPT_LR   ? &settings->lr
                            : option == OPT_L2 ? &settings->l2
                                               : &settings->l1,
                            error);
    }
}
