#include "synthetic.h"

People make_people(size_t count, int classes) {
    const People people = {NEW(&arena, Person, count), count};
    for (Person *person = people.rows; person && person < people.rows + count; person++) {
        const double common = normal();
        *person = (Person){.level = (int)random_below(&generator, 3),
                           .weight = 1 + (int)random_below(&generator, 3)};
        double z = person->level - 1;
        for (size_t j = 0; j < NUMBERS; j++) {
            const double x = common + normal();
            z += x * (0.6 - 0.5 * (double)j);
            person->x[j] = round(1000 * (x * pow(10, (double)j) + 20)) / 1000;
        }
        z += 1.5 * normal();
        person->y = classes ? fmin(fmax(floor(z / 2 + classes / 2.0), 0), classes - 1)
                            : round(1000 * z) / 1000;
    }
    return people;
}

void shuffle_people(People people) {
    for (size_t i = people.count; i > 1; i--) {
        Person *other = &people.rows[random_below(&generator, i)];
        const Person person = *other;
        *other = people.rows[i - 1];
        people.rows[i - 1] = person;
    }
}

static void put_field(Buffer *csv, const Person *person, char column, Style style) {
    char text[48];
    if (!person)
        snprintf(text, sizeof text, "%c", column);
    else if (column == 'g')
        snprintf(text, sizeof text, "kind %d", person->level);
    else if (column == 'a' && style.unit != 0)
        snprintf(text, sizeof text, "%.17g", *person->x * style.unit);
    else
        snprintf(text, sizeof text, "%.10g",
                 column == 'w'   ? person->weight
                 : column == 'y' ? person->y
                                 : person->x[column - 'a']);
    char *point = style.delimiter == ';' ? strchr(text, '.') : nullptr;
    if (point)
        *point = ',';
    lr_buffer_format(csv, style.quoted ? "\"%s\"" : "%s", text);
}

const char *as_csv(People people, Style style) {
    Buffer csv = {};
    for (size_t line = 0; line <= people.count; line++) {
        for (const char *column = style.columns; *column; column++) {
            put_field(&csv, line ? &people.rows[line - 1] : nullptr, *column, style);
            lr_buffer_add(&csv, column[1] ? &style.delimiter : "\n", 1);
        }
    }
    const char *text = lr_arena_text(&arena, csv.data, csv.size);
    lr_buffer_free(&csv);
    return text;
}

lrtrain_table *read_people(People people) {
    return read_text(as_csv(people, (Style){.columns = "abcgy", .delimiter = ','}), nullptr);
}
