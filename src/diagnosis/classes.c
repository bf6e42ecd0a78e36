/* Softmax classes that a hyperplane parts from all the others. Its normal, as the θ of each of
 * them, raises some margins and lowers none. A fit of two classes finds it far sooner than one of
 * all. */
#include "design/survey.h"
#include "diagnosis/separation.h"

/* With so many classes, and no more parameters for each, a few fits of one class against the rest
 * cost less than one Hessian of them all. */
constexpr int MANY_CLASSES = 16;
constexpr int MOST_LONE_PARAMETERS = 256;
constexpr int MOST_TRIES = 6;
constexpr int MOST_NAMED = 8;

/* Each class has the number of its group, which is that of one of its members. */
typedef struct {
    uint16_t of[MAX_CLASSES];
} Groups;

static Groups each_alone(size_t classes) {
    Groups groups = {};
    for (size_t k = 0; k < classes; k++)
        groups.of[k] = (uint16_t)k;
    return groups;
}

static void describe(const Response *response, const Groups *groups, size_t group, Phrase *cause) {
    Phrase names = {};
    size_t count = 0;
    for (size_t k = 0; k < response->outputs; k++)
        if (groups->of[k] == group && count++ < MOST_NAMED)
            lr_phrase_list(&names, "%s", lr_excerpt(text_of(response->names[k])).text);
    if (count > MOST_NAMED)
        lr_phrase_add(&names, " and %zu more", count - MOST_NAMED);
    lr_phrase_add(cause, "the %s %s %s separated from the others", count > 1 ? "classes" : "class",
                  names.text, count > 1 ? "are" : "is");
}

/* Fits the group against the rest, and gives the cause if they are separated. */
static bool try_group(const Objective *objective, const Groups *groups, size_t group, Solver *solve,
                      int64_t epochs, Phrase *cause) {
    const Response *response = objective->design->response;
    ClassValue sides[MAX_CLASSES];
    for (size_t k = 0; k < response->outputs; k++)
        sides[k] = (ClassValue){response->by_value[k].value,
                                groups->of[response->by_value[k].index] == group};
    const Response against_rest = {RESPONSE_CLASSES, 1, response->outputs, .by_value = sides};
    Design design = *objective->design;
    Objective binary = *objective;
    binary.rows.response = design.response = &against_rest;
    binary.rows.class_weight = nullptr;
    binary.design = &design;
    binary.loss = lr_loss(LRTRAIN_LOGISTIC, LRTRAIN_CROSS_ENTROPY);
    binary.threshold = 0.5;
    binary.free += design.parameters; /* the first class's may be held */
    Separation found;
    if (!lr_try_to_separate(&binary, solve, epochs, &found))
        return false;
    if (found == WHOLLY_SEPARATED)
        describe(response, groups, group, cause);
    else if (found == PARTLY_SEPARATED) /* perhaps by rows of any other class */
        lr_phrase_add(cause, "the classes are separated in part by several columns together");
    return true;
}

/* The groups of least weight are the likeliest to be parted. A group of none, or of all, is not. */
static bool try_lightest(const Objective *objective, const Groups *groups, const double *totals,
                         Solver *solve, int64_t epochs, Phrase *cause) {
    const size_t classes = objective->design->response->outputs;
    double weights[MAX_CLASSES] = {};
    size_t count = 0;
    for (size_t k = 0; k < classes; k++) {
        count += totals[k] > 0 && weights[groups->of[k]] == 0;
        weights[groups->of[k]] += totals[k];
    }
    /* Of two groups, each is the other's rest. */
    const size_t most = count > 2 ? smaller(count, MOST_TRIES) : count / 2;
    for (size_t tries = 0; !cause->size && tries < most; tries++) {
        size_t lightest = 0;
        for (size_t k = 1; k < classes; k++)
            if (weights[k] > 0 && (weights[lightest] == 0 || weights[k] < weights[lightest]))
                lightest = k;
        weights[lightest] = 0;
        if (!try_group(objective, groups, lightest, solve, epochs, cause))
            return false;
    }
    return true;
}

bool lr_find_lone_class(const Objective *objective, Phrase *cause) {
    const size_t classes = objective->design->response->outputs;
    if (classes < MANY_CLASSES || objective->design->parameters > MOST_LONE_PARAMETERS)
        return true;
    const Groups groups = each_alone(classes);
    const double *totals = lr_class_totals(objective->executor, &objective->rows);
    return totals && try_lightest(objective, &groups, totals, lr_newton, -1, cause);
}

/* ---- Groups, from the classes that a θ mistakes for each other ---- */

static void add_confusion(const Request *request, const Block *block, const Reply *reply,
                          double *) {
    const size_t classes = request->design->response->outputs;
    lr_block_score(block, request->vector);
    for (size_t i = 0; i < block->count; i++)
        reply->sums[(size_t)(int)block->y[i] * classes + predicted_class(block, i, classes, 0)] +=
            block->weight[i];
}

static Needs needs_of_confusion(const Request *request, const Rows *rows) {
    const size_t classes = request->design->response->outputs;
    return (Needs){.reply.sums = classes * classes,
                   .vector = theta_size(request->design),
                   .is_absurd = classes != rows->response->class_count};
}

const Question lr_confusion_question = {"which classes are confused", add_confusion,
                                        needs_of_confusion, SEES_PRODUCTS};

static void join(Groups *groups, size_t classes, size_t a, size_t b) {
    const uint16_t kept = groups->of[a], lost = groups->of[b];
    for (size_t k = 0; kept != lost && k < classes; k++)
        groups->of[k] = groups->of[k] == lost ? kept : groups->of[k];
}

bool lr_find_parted_classes(const Objective *objective, const double *theta, int64_t epochs,
                            Phrase *cause) {
    const size_t classes = objective->design->response->outputs;
    const Reply *confusion =
        lr_pass(objective->executor, &objective->rows,
                &(Request){&lr_confusion_question, objective->design, .vector = theta});
    if (!confusion)
        return false;
    Groups groups = each_alone(classes);
    double totals[MAX_CLASSES] = {};
    for (size_t own = 0; own < classes; own++) {
        for (size_t predicted = 0; predicted < classes; predicted++) {
            const double weight = confusion->sums[own * classes + predicted];
            totals[own] += weight;
            if (weight > 0)
                join(&groups, classes, own, predicted);
        }
    }
    return try_lightest(objective, &groups, totals, lr_lbfgs, epochs, cause);
}
