#include "cli/groups.h"

#include "base/bounds.h"

static const char *without_seed(const char *name, Arena *arena) {
    const char *space = strrchr(name, ' ');
    if (strncmp(space ? space + 1 : name, "seed=", 5) != 0)
        return name;
    return space ? lr_arena_text(arena, name, (size_t)(space - name)) : "all seeds";
}

/* The name's place in the list, to which a new one is added; or `most` if that is full. */
static size_t place_in(const char **list, size_t *count, size_t most, const char *name) {
    size_t place = 0;
    while (place < *count && strcmp(list[place], name) != 0)
        place++;
    if (place == *count && place < most)
        list[(*count)++] = name;
    return place;
}

/* Gives colours to the word at this index and dashes to the rest, and says if that is a grid. */
static bool split_at(Groups *groups, size_t index, Arena *arena) {
    groups->colour_count = groups->dash_count = 0;
    for (Group *group = groups->items; group < groups->items + groups->count; group++) {
        const char *word = group->name;
        for (size_t i = 0; word && i < index; i++)
            word = strchr(word, ' ') ? strchr(word, ' ') + 1 : nullptr;
        if (!word)
            return false;
        const size_t size = strcspn(word, " "), before = (size_t)(word - group->name);
        const char *colour = lr_arena_text(arena, word, size),
                   *rest = lr_arena_format(arena, "%.*s%s", (int)(before - (before && !word[size])),
                                           group->name, word + size + (word[size] != 0));
        if (arena->failed)
            return false;
        group->style = (Style){place_in(groups->colours, &groups->colour_count, BLACK, colour),
                               place_in(groups->dashes, &groups->dash_count, DASHES, rest)};
        if (group->style.colour == BLACK || group->style.dash == DASHES)
            return false;
    }
    return groups->colour_count > 1 && groups->dash_count > 1 &&
           groups->colour_count * groups->dash_count == groups->count;
}

static void choose_styles(Groups *groups, Arena *arena) {
    constexpr int MOST_WORDS = 12;
    size_t best = 0, most_colours = 0;
    for (size_t index = 0; groups->count >= 4 && index < MOST_WORDS; index++)
        if (split_at(groups, index, arena) && groups->colour_count > most_colours)
            best = index, most_colours = groups->colour_count;
    if (most_colours && split_at(groups, best, arena))
        return;
    groups->colour_count = groups->count;
    groups->dash_count = 0;
    for (size_t g = 0; g < groups->count; g++) {
        groups->items[g].style = (Style){g, 0};
        groups->colours[g] = groups->items[g].name;
    }
}

Groups group_runs(const char *const *names, size_t count, Arena *arena) {
    Groups groups = {NEW(arena, Group, count), .colours = NEW(arena, const char *, count),
                     .dashes = NEW(arena, const char *, DASHES)};
    for (size_t first = 0, end; !arena->failed && first < count; first = end) {
        const char *name = without_seed(names[first], arena);
        for (end = first + 1; end < count && name != names[first]; end++) {
            const char *next = without_seed(names[end], arena);
            if (arena->failed || strcmp(next, name) != 0)
                break;
        }
        groups.items[groups.count++] =
            (Group){end - first > 1 ? name : names[first], first, end - first, {}};
    }
    if (!arena->failed)
        choose_styles(&groups, arena);
    return arena->failed ? (Groups){} : groups;
}

void add_legend(Figure *figure, const Groups *groups, Mark mark, size_t more, Arena *arena) {
    figure->legend = NEW(arena, Key, groups->colour_count + groups->dash_count + more);
    for (size_t c = 0; c < groups->colour_count; c++)
        add_key(figure, groups->colours[c], mark, c);
    for (size_t d = 0; figure->legend && d < groups->dash_count; d++)
        figure->legend[figure->legend_count++] = (Key){groups->dashes[d], MARK_LINE, {BLACK, d}};
}
