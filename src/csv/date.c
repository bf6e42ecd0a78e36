/* Recognises dates and times. Their values are never needed, so 01/02/2024 is no puzzle. */
#include "csv/cell.h"

#include "base/bounds.h"

static int two_digits(const char *text) {
    return (text[0] - '0') * 10 + (text[1] - '0');
}

static bool starts_with_compact_date(const char *digits) {
    const int century = two_digits(digits), month = two_digits(digits + 4),
              day = two_digits(digits + 6);
    return (century == 19 || century == 20) && month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

bool lr_is_compact_date(Text text) {
    if (text.size != 8 && text.size != 14)
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (!is_digit(text.data[i]))
            return false;
    return starts_with_compact_date(text.data) &&
           (text.size == 8 || (two_digits(text.data + 8) < 24 && two_digits(text.data + 10) < 60 &&
                               two_digits(text.data + 12) < 61));
}

static bool names_one_of(Text word, const char *const *names) {
    for (; word.size >= 3 && *names; names++)
        if (word.size <= strlen(*names) && lr_compare_folded(word, (Text){*names, word.size}) == 0)
            return true;
    return false;
}

/* M for a month, nothing for a word that only goes with dates, and ? for any other. */
static const char *word_shape(Text word) {
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", nullptr};
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    nullptr};
    static const char *const others[] = {"T",   "Z",   "am",  "pm",  "st",  "nd",   "rd",  "th",
                                         "of",  "at",  "UTC", "GMT", "CET", "CEST", "BST", "EST",
                                         "EDT", "CST", "CDT", "MST", "MDT", "PST",  "PDT", nullptr};
    if (names_one_of(word, months))
        return "M";
    return names_one_of(word, days) || lr_find_word(word, others) ? "" : "?";
}

/* n for a day, month or hour, Y for a year, D for a compact date and N for any other number. */
static const char *number_shape(Text digits) {
    if (digits.size <= 2)
        return "n";
    if (digits.size == 4 && two_digits(digits.data) >= 15 && two_digits(digits.data) <= 22)
        return "Y";
    return digits.size == 8 && starts_with_compact_date(digits.data) ? "D" : "N";
}

constexpr int LONGEST_DATE = 48;

/* "31 Jan 2024, 9:05 pm" has the shape "nMYn:n". False for text that no date would hold. */
static bool find_shape(Text text, char shape[LONGEST_DATE + 1]) {
    size_t size = 0;
    for (size_t at = 0, end = 1; at < text.size; at = end++) {
        const char c = text.data[at];
        while (end < text.size && ((is_digit(c) && is_digit(text.data[end])) ||
                                   (is_letter(c) && is_letter(text.data[end]))))
            end++;
        const Text token = {text.data + at, end - at};
        const char *symbol = is_digit(c)               ? number_shape(token)
                             : is_letter(c)            ? word_shape(token)
                             : c == ' ' || c == ','    ? ""
                             : c && strchr("-/.:+", c) ? token.data
                                                       : "?";
        if (*symbol == '?')
            return false;
        if (*symbol)
            shape[size++] = *symbol;
    }
    shape[size] = '\0';
    return true;
}

bool lr_is_date(Text text) {
    /* A time may follow any of these. */
    static const char *const openings[] = {
        "Y-n-n", "Y/n/n", "Y.n.n", "n/n/Y", "n-n-Y", "n.n.Y", "n/n/n", "n-n-n", "n.n.n",
        "nMY",   "n.MY",  "nM.Y",  "nMn",   "n-M-Y", "n-M-n", "n/M/Y", "n/M/n", "Y-M-n",
        "MnY",   "M.nY",  "M-n-Y", "Mnn",   "DN",    "DY",    "Dn",    "n:n"};
    static const char *const wholes[] = {"Y-n", "Y/n", "n/Y", "n-Y", "MY",   "M-Y",
                                         "M-n", "n-M", "Y-M", "YM",  nullptr};
    char shape[LONGEST_DATE + 1];
    if (text.size < 4 || text.size > LONGEST_DATE || !find_shape(text, shape))
        return false;
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        Text rest = text_of(shape);
        if (lr_text_take(&rest, openings[i]))
            return *rest.data != '.' || strchr(shape, ':'); /* four dotted numbers are an address */
    }
    for (const char *const *whole = wholes; *whole; whole++)
        if (strcmp(shape, *whole) == 0)
            return true;
    return false;
}
