#include "table/dictionary.h"

#include <stdlib.h>

/* Slots for each entry. Collisions are mispredicted branches, so they are kept rare. */
constexpr int SPARSENESS = 4;

static void place(Dictionary *dictionary, size_t index) {
    const size_t mask = ((size_t)1 << dictionary->slot_bits) - 1;
    size_t slot = first_slot(dictionary, dictionary->entries[index].hash);
    while (dictionary->slots[slot])
        slot = (slot + 1) & mask;
    dictionary->slots[slot] = (uint32_t)index + 1;
}

static bool grow(Dictionary *dictionary) {
    const unsigned bits = dictionary->slots ? dictionary->slot_bits + 1 : 6;
    const size_t slot_count = (size_t)1 << bits;
    Entry *entries = realloc(dictionary->entries, slot_count / SPARSENESS * sizeof *entries);
    if (!entries)
        return false;
    dictionary->entries = entries;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->slot_bits = bits;
    for (size_t i = 0; i < dictionary->count; i++)
        place(dictionary, i);
    return true;
}

size_t lr_dictionary_add(Dictionary *dictionary, Text text, uint64_t hash) {
    if ((!dictionary->slots || dictionary->count * SPARSENESS == (size_t)1
                                                                     << dictionary->slot_bits) &&
        !grow(dictionary))
        return NOT_FOUND;
    dictionary->entries[dictionary->count] = (Entry){text, hash, 0};
    place(dictionary, dictionary->count);
    return dictionary->count++;
}

void lr_dictionary_clear(Dictionary *dictionary) {
    if (dictionary->count)
        memset(dictionary->slots, 0, sizeof *dictionary->slots << dictionary->slot_bits);
    dictionary->count = 0;
}

void lr_dictionary_free(Dictionary *dictionary) {
    free(dictionary->entries);
    free(dictionary->slots);
    *dictionary = (Dictionary){};
}
