/* Whether the levels of two large categories separate the classes together, as people and firms
 * often do when each has few rows.
 *
 * Give a person the score a and a firm the score -b. No margin falls if a ≥ b on every positive row
 * and b ≥ a on every negative one. So each row is a link, from the level that must be the higher.
 * Levels on a cycle of links are equal, and any other link can be made strict, which separates. */
#include "design/feeder.h"
#include "diagnosis/separation.h"

constexpr int BYTES_PER_LINK = 64; /* with room to spare */

/* Indices count from 1, so that 0 is none. */
typedef struct {
    uint32_t to, next;
} Edge;

typedef struct {
    uint32_t link;          /* the first that is yet to be followed */
    uint32_t order, lowest; /* in which it was reached; and the least that it is known to reach */
    uint32_t caller, below; /* on the path, and on the stack of those without a rank */
    uint32_t rank;
    bool has_rank, is_alone;
} Node;

/* A node for each parameter. */
typedef struct {
    size_t first, second; /* categories */
    Node *nodes;
    Buffer links;
    size_t most_links;
    uint32_t reached, top;
    bool rises; /* to a rank above 0 */
} Graph;

static size_t link_count(const Graph *graph) {
    return graph->links.size / sizeof(Edge);
}

static Edge link_at(const Graph *graph, uint32_t index) {
    Edge link;
    memcpy(&link, graph->links.data + (index - 1) * sizeof link, sizeof link);
    return link;
}

static void add_links(void *state, const Block *block) {
    Graph *graph = state;
    for (size_t i = 0; i < block->count && link_count(graph) < graph->most_links; i++) {
        const uint32_t *ones = ones_of(block, i);
        const bool is_positive = block->y[i] > 0.5;
        Node *from = &graph->nodes[ones[is_positive ? graph->first : graph->second]];
        const Edge link = {ones[is_positive ? graph->second : graph->first], from->link};
        if (from->link && link_at(graph, from->link).to == link.to)
            continue;
        lr_buffer_add(&graph->links, &link, sizeof link);
        from->link = (uint32_t)link_count(graph);
    }
}

static uint32_t enter(Graph *graph, uint32_t index, uint32_t caller) {
    Node *node = &graph->nodes[index];
    node->order = node->lowest = ++graph->reached;
    node->caller = caller;
    node->below = graph->top;
    return graph->top = index;
}

/* The root and all above it on the stack are on cycles with each other. */
static void close_component(Graph *graph, Node *root) {
    Node *nodes = graph->nodes;
    root->is_alone = root == &nodes[graph->top];
    uint32_t rank = 0;
    for (uint32_t i = graph->top; i != root->below; i = nodes[i].below)
        rank = nodes[i].rank > rank ? nodes[i].rank : rank;
    for (; graph->top != root->below; graph->top = nodes[graph->top].below) {
        nodes[graph->top].rank = rank;
        nodes[graph->top].has_rank = true;
    }
}

/* Tarjan's search for strong components. A rank is the longest chain of them that lies below. */
static void rank_from(Graph *graph, uint32_t start) {
    for (uint32_t at = enter(graph, start, 0); at;) {
        Node *node = &graph->nodes[at];
        if (!node->link) {
            if (node->lowest == node->order)
                close_component(graph, node);
            at = node->caller;
            continue;
        }
        const Edge link = link_at(graph, node->link);
        const Node *other = &graph->nodes[link.to];
        if (!other->order) {
            at = enter(graph, link.to, at);
            continue;
        }
        if (other->has_rank && other->rank >= node->rank)
            node->rank = other->rank + 1;
        if (!other->has_rank && other->lowest < node->lowest)
            node->lowest = other->lowest;
        node->link = link.next;
    }
}

static void add_ranks(Graph *graph, const Feature *feature, double sign, LevelRanks *ranks) {
    for (size_t j = feature->parameter; j < feature->parameter + feature->level_count; j++) {
        if (!graph->nodes[j].order)
            rank_from(graph, (uint32_t)j);
        ranks->direction[j] += sign * graph->nodes[j].rank;
        ranks->is_decided[j] |= graph->nodes[j].is_alone;
        graph->rises |= graph->nodes[j].rank > 0;
    }
}

static bool search_pair(const Objective *objective, Graph graph, LevelRanks *ranks) {
    const Design *design = objective->design;
    const Feature *first = design->categories[graph.first],
                  *second = design->categories[graph.second];
    Arena arena = {};
    graph.nodes = NEW(&arena, Node, design->parameters);
    const bool done = arena_ok(&arena, error_of(objective)) &&
                      lr_feed_in_order(objective->executor->context, &objective->rows, design,
                                       add_links, &graph) &&
                      buffer_ok(&graph.links, error_of(objective));
    if (done && link_count(&graph) < graph.most_links) {
        add_ranks(&graph, first, 1, ranks);
        add_ranks(&graph, second, -1, ranks);
        ranks->is_thorough = design->category_count == design->small_categories + 2;
    }
    if (graph.rises)
        ranks->first = first, ranks->second = second;
    lr_buffer_free(&graph.links);
    lr_arena_free(&arena);
    return done;
}

bool lr_rank_levels(const Objective *objective, LevelRanks *ranks, Arena *arena) {
    const Design *design = objective->design;
    if (ranks->direction || !crosses_large_categories(design) || design->is_remote ||
        !design->has_bias || design->response->outputs > 1)
        return true;
    ranks->direction = new_vector(objective, arena);
    ranks->is_decided = NEW(arena, bool, design->parameters);
    const size_t most = smaller(objective->executor->context->memory / BYTES_PER_LINK, UINT32_MAX);
    bool ok = arena_ok(arena, error_of(objective));
    for (size_t a = design->small_categories; a < design->category_count; a++)
        for (size_t b = a + 1; ok && b < design->category_count; b++)
            ok = search_pair(objective, (Graph){a, b, .most_links = most}, ranks);
    return ok;
}
