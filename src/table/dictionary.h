/* Numbers distinct texts in the order in which they first come. */
#ifndef TABLE_DICTIONARY_H
#define TABLE_DICTIONARY_H

#include "base/text.h"

typedef struct {
    Text text; /* not copied: its owner keeps it alive */
    uint64_t hash;
    size_t count; /* free for the owner's use */
} Entry;

/* Zero is an empty dictionary. */
typedef struct {
    Entry *entries;
    size_t count;
    uint32_t *slots; /* an entry's index + 1, or 0 */
    unsigned slot_bits;
} Dictionary;

constexpr size_t NOT_FOUND = SIZE_MAX;
constexpr uint64_t HASH_FACTOR = 0x9e3779b97f4a7c15;

/* One-to-one among texts of the same size up to 8 bytes, so those need no comparison. */
static inline uint64_t hash_text(Text text) {
    const unsigned char *bytes = (const unsigned char *)text.data;
    if (text.size < 4)
        return text.size ? (bytes[0] | (uint64_t)bytes[text.size / 2] << 8 |
                            (uint64_t)bytes[text.size - 1] << 16 | (uint64_t)text.size << 24) *
                               HASH_FACTOR
                         : 0;
    if (text.size <= 8) {
        uint32_t head, tail;
        memcpy(&head, bytes, sizeof head);
        memcpy(&tail, bytes + text.size - sizeof tail, sizeof tail);
        return ((uint64_t)head << 32 | tail) * HASH_FACTOR + text.size;
    }
    uint64_t hash = text.size, word;
    for (size_t at = 0; at + sizeof word < text.size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = (hash ^ word) * HASH_FACTOR;
        hash ^= hash >> 29;
    }
    memcpy(&word, bytes + text.size - sizeof word, sizeof word);
    return (hash ^ word) * HASH_FACTOR;
}

/* Texts of eight bytes are told apart by their hashes alone, so a pair of numbers can be its own.
 */
#define PAIR_TEXT ((Text){nullptr, sizeof(uint64_t)})
constexpr int FIRST_OF_PAIR_SHIFT = 32;

static inline uint64_t key_of_pair(size_t first, size_t second) {
    return (uint64_t)first << FIRST_OF_PAIR_SHIFT | second;
}

static inline size_t first_slot(const Dictionary *dictionary, uint64_t hash) {
    return (size_t)((hash ^ hash >> 32) * HASH_FACTOR >> (64 - dictionary->slot_bits));
}

static inline size_t dictionary_find(const Dictionary *dictionary, Text text, uint64_t hash) {
    if (!dictionary->count)
        return NOT_FOUND;
    const size_t mask = ((size_t)1 << dictionary->slot_bits) - 1;
    for (size_t slot = first_slot(dictionary, hash); dictionary->slots[slot];
         slot = (slot + 1) & mask) {
        const size_t index = dictionary->slots[slot] - 1;
        const Entry *entry = &dictionary->entries[index];
        if (entry->hash == hash && entry->text.size == text.size &&
            (text.size <= 8 || text_equals(entry->text, text)))
            return index;
    }
    return NOT_FOUND;
}

/* Adds a text that is not there yet. NOT_FOUND if memory runs out. */
size_t lr_dictionary_add(Dictionary *dictionary, Text text, uint64_t hash);
void lr_dictionary_clear(Dictionary *dictionary);
void lr_dictionary_free(Dictionary *dictionary);

#endif
