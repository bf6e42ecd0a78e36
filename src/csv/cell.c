#include "csv/cell.h"

#include "base/bounds.h"
#include "base/decimal.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_SPACE "\xe2\x80\xaf"

const char *const lr_unit_signs[CELL_UNITS] = {
    "", "%", "$", "\xe2\x82\xac", "\xc2\xa3", "\xc2\xa5", "\xe2\x82\xb9", "R$"};

static bool take_space(Text *text) {
    return lr_text_take(text, " ") || lr_text_take(text, NO_BREAK_SPACE) ||
           lr_text_take(text, NARROW_SPACE);
}

static bool take_minus(Text *text) {
    return lr_text_take(text, "-") || lr_text_take(text, "\xe2\x88\x92");
}

static unsigned char take_unit(Text *text) {
    if (text->size && !is_digit(*text->data))
        for (int unit = 1; unit < CELL_UNITS; unit++)
            if (lr_text_take(text, lr_unit_signs[unit]))
                return (unsigned char)unit;
    return 0;
}

static size_t take_digits(Text *text) {
    size_t count = 0;
    while (count < text->size && is_digit(text->data[count]))
        count++;
    *text = (Text){text->data + count, text->size - count};
    return count;
}

/* Takes the groups after a number's first digits: threes, or the twos before a last three that
 * India writes. */
static void take_groups(Text *text, char mark) {
    for (Text rest = *text; rest.size >= 4;) {
        const bool is_comma = *rest.data == ',';
        if (!lr_text_take(&rest, mark == '.' ? "," : ".") && !take_space(&rest) &&
            !lr_text_take(&rest, "'") && !lr_text_take(&rest, "\xe2\x80\x99"))
            return;
        const size_t count = take_digits(&rest);
        if (count == 3)
            *text = rest;
        else if (count != 2 || !is_comma)
            return;
    }
}

static long take_exponent(Text *text) {
    Text rest = *text;
    if (!lr_text_take(&rest, "e") && !lr_text_take(&rest, "E"))
        return 0;
    const bool negative = !lr_text_take(&rest, "+") && take_minus(&rest);
    const char *digits = rest.data;
    if (!take_digits(&rest))
        return 0;
    *text = rest;
    const double exponent =
        fmin(lr_decimal_value((Text){digits, (size_t)(rest.data - digits)}, 0), 1e8);
    return (long)(negative ? -exponent : exponent);
}

/* Accounts write 0 as a dash beside the currency's sign. */
static bool is_accounting_zero(Text text, unsigned char *unit) {
    bool has_dash = take_minus(&text);
    while (take_space(&text)) {
    }
    *unit = take_unit(&text);
    while (take_space(&text)) {
    }
    has_dash = has_dash || take_minus(&text);
    return has_dash && *unit > UNIT_PERCENT && !text.size;
}

/* The value of the text under one decimal mark, or NaN. */
static double read_number(Text text, char mark, unsigned char *unit) {
    bool negative = !lr_text_take(&text, "+") && take_minus(&text);
    *unit = take_unit(&text);
    if (!negative && text.size > 2 && *text.data == '(' &&
        text.data[text.size - 1] == ')') { /* as accounts write it */
        negative = true;
        text = (Text){text.data + 1, text.size - 2};
        *unit = *unit ? *unit : take_unit(&text);
    }
    if (*unit) {
        while (take_space(&text)) {
        }
        negative = negative || take_minus(&text);
    }
    const char *const start = text.data;
    const size_t leading = take_digits(&text);
    if (leading >= 1 && leading <= 3 && *start != '0')
        take_groups(&text, mark);
    const size_t decimals = lr_text_take(&text, mark == '.' ? "." : ",") ? take_digits(&text) : 0;
    if (!leading && !decimals)
        return NAN;
    const Text digits = {start, (size_t)(text.data - start)};
    const long exponent = take_exponent(&text);
    if (text.size && !*unit) {
        take_space(&text);
        *unit = take_unit(&text);
    }
    negative = negative || (decimals && take_minus(&text)); /* as ledgers write it */
    if (text.size)
        return NAN;
    const double value =
        lr_decimal_value(digits, exponent - (long)decimals - (*unit == UNIT_PERCENT ? 2 : 0));
    return negative ? -value : value;
}

/* A spreadsheet's errors are in capitals, in any language: #DIV/0!, #NAME?, #WERT!, #N/D, #YOK */
static bool is_hash_word(Text text) {
    if (text.size < 3 || text.size > 32 || *text.data != '#' || is_digit(text.data[1]))
        return false;
    for (size_t i = 1; i < text.size; i++)
        if (text.data[i] >= 'a' && text.data[i] <= 'z')
            return false;
    return true;
}

/* One that could not be a tag or a colour. */
static bool is_spreadsheet_error(Text text) {
    const char last = text.data[text.size - 1];
    return is_hash_word(text) && (last == '!' || last == '?' || memchr(text.data, '/', text.size));
}

static CellKind kind_of_word(Text text) {
    static const char *const markers[] = {"NA",   "N/A", "NaN", "-NaN", "null", "?",
                                          "<NA>", "\\N", "#NA", "#NV",  nullptr};
    static const char *const gaps[] = {".", "None", nullptr};
    static const char *const infinities[] = {"inf", "infinity", "\xe2\x88\x9e", nullptr};
    /* Codes such as p1234 may be nearly all distinct, and are none of those words. */
    if (is_digit(text.data[text.size - 1]) && is_letter(*text.data) && *text.data != 'E')
        return lr_is_date(text) ? CELL_DATE : CELL_WORD;
    if (text_equals(text, text_of("NA")))
        return CELL_NA;
    /* Na is sodium, and Nan a name. */
    const bool is_name = text_equals(text, text_of("Na")) || text_equals(text, text_of("Nan"));
    if (is_spreadsheet_error(text) || (!is_name && lr_find_word(text, markers)))
        return CELL_MARKER;
    if (is_name || lr_find_word(text, gaps) ||
        (is_hash_word(text) && !is_digit(text.data[text.size - 1])) ||
        lr_text_take(&(Text){text.data, text.size}, "Err:5"))
        return CELL_GAP;
    if (lr_is_date(text))
        return CELL_DATE;
    if (!take_minus(&text))
        lr_text_take(&text, "+");
    return lr_find_word(text, infinities) ? CELL_INFINITE : CELL_WORD;
}

static CellKind kind_of_number(const Cell *cell) {
    if (isinf(cell->with_point) || isinf(cell->with_comma))
        return CELL_INFINITE;
    if (cell->with_point == cell->with_comma)
        return CELL_WHOLE;
    if (isnan(cell->with_comma))
        return CELL_POINT;
    if (isnan(cell->with_point))
        return CELL_COMMA;
    return fabs(cell->with_point) < fabs(cell->with_comma) ? CELL_POINT_OR_THOUSANDS
                                                           : CELL_COMMA_OR_THOUSANDS;
}

Cell lr_classify(Text text) {
    Cell cell = {CELL_BLANK, NAN, NAN, 0, false};
    if (!text.size)
        return cell;
    unsigned char point_unit = 0, comma_unit = 0;
    const bool may_be_number = !is_letter(*text.data) || *text.data == 'R';
    if (may_be_number) {
        cell.with_point = read_number(text, '.', &point_unit);
        const bool has_mark =
            memchr(text.data, '.', text.size) || memchr(text.data, ',', text.size);
        cell.with_comma = has_mark ? read_number(text, ',', &comma_unit) : cell.with_point;
    }
    if (isnan(cell.with_point) && isnan(cell.with_comma)) {
        if (may_be_number && is_accounting_zero(text, &point_unit))
            return (Cell){CELL_WHOLE, 0, 0, point_unit, false};
        cell.kind = kind_of_word(text);
        return cell;
    }
    cell.kind = kind_of_number(&cell);
    cell.unit = isnan(cell.with_point) ? comma_unit : point_unit;
    cell.is_compact_date = cell.kind == CELL_WHOLE && lr_is_compact_date(text);
    return cell;
}
