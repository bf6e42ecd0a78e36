/* Words that may mean more than a level. */
#include "csv/cell.h"

#include <math.h>

double lr_truth_of(Text text) {
    static const char *const truths[] = {"true", "t", "yes", "y", "1", "1.0", nullptr};
    static const char *const falsehoods[] = {"false", "f", "no", "n", "0", "0.0", nullptr};
    return lr_find_word(text, truths) ? 1 : lr_find_word(text, falsehoods) ? 0 : (double)NAN;
}

bool lr_is_short_code(Text text) {
    if (text.size < 2 || text.size > 3)
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < 'A' || text.data[i] > 'Z')
            return false;
    /* NO is Norway too, but a column of answers would have YES. */
    return !text_equals(text, text_of("YES"));
}

SummaryWord lr_summary_word(Text text) {
    constexpr int SHORTEST_WORD = 2;
    constexpr int LONGEST_LABEL = 48;
    static const char *const totals[] = {
        "total",         "totals", "subtotal", "sum",    "summe", "gesamt", "gesamtergebnis",
        "zwischensumme", "totale", "totaal",   "totalt", "suma",  "somme",  nullptr};
    static const char *const means[] = {"average", "avg",      "mean", "mittelwert",
                                        "moyenne", "ergebnis", nullptr};
    static const char *const wholes[] = {"all", "overall", nullptr};
    static const char *const others[] = {"median", "min",   "max", "minimum", "maximum",
                                         "count",  "stdev", "std", "sd",      nullptr};
    if (!text.size || text.size > LONGEST_LABEL)
        return NO_SUMMARY;
    text.size -= text.data[text.size - 1] == ':';
    Text first = {text.data, 0}, last = {text.data + text.size, 0};
    while (first.size < text.size && is_letter(text.data[first.size]))
        first.size++;
    while (last.size < text.size && is_letter(last.data[-1]))
        last.data--, last.size++;
    if (first.size < SHORTEST_WORD && last.size < SHORTEST_WORD) /* such as a code */
        return NO_SUMMARY;
    if (lr_find_word(text, totals) || lr_compare_folded(text, text_of("grand total")) == 0)
        return SUMMARY_TOTAL;
    if (lr_find_word(first, totals) || lr_find_word(last, totals) || lr_find_word(first, means) ||
        lr_find_word(last, means) || lr_find_word(text, wholes))
        return SUMMARY_QUALIFIED;
    return lr_find_word(text, others) ? SUMMARY_STATISTIC : NO_SUMMARY;
}
