/* lrtrain inspect */
#include "cli/report.h"

#include "base/json_write.h"

static void write_json(const lrtrain_table_info *info, const Console *console, Buffer *out) {
    JsonWriter json = {.out = out};
    lr_json_open(&json, nullptr, '{', JSON_SPREAD);
    lr_json_string(&json, "file", info->name);
    if (info->files > 1)
        lr_json_number(&json, "files", (double)info->files);
    lr_json_number(&json, "rows", (double)info->rows);
    lr_json_string(&json, "delimiter", (const char[]){info->delimiter, '\0'});
    lr_json_string(&json, "decimal", (const char[]){info->decimal, '\0'});
    lr_json_bool(&json, "header", info->header);
    lr_json_number(&json, "skipped_lines", (double)info->skipped_lines);
    lr_json_open(&json, "columns", '[', JSON_SPREAD);
    for (const lrtrain_column *column = info->columns; column < info->columns + info->column_count;
         column++) {
        lr_json_open(&json, nullptr, '{', JSON_ONE_LINE);
        lr_json_string(&json, "name", column->name);
        lr_json_string(&json, "type", column->type);
        lr_json_number(&json, "missing", (double)column->missing);
        lr_json_string(&json, "role", column->role);
        if (column->levels)
            lr_json_number(&json, "levels", (double)column->levels);
        if (column->left_out)
            lr_json_string(&json, "reason", column->left_out);
        lr_json_close(&json, '}');
    }
    lr_json_close(&json, ']');
    if (info->formula)
        lr_json_strings(&json, "terms", info->terms.items, info->terms.count);
    if (info->problem)
        lr_json_string(&json, "problem", info->problem);
    console_list_notes(console, &json);
    lr_json_close(&json, '}');
}

void put_format(const Page *page, const lrtrain_table_info *info) {
    static const char delimiters[] = ",;\t| ";
    static const char *const delimiter_names[] = {"commas", "semicolons", "tabs", "bars",
                                                  "runs of spaces"};

    const char *known = strchr(delimiters, info->delimiter);
    Phrase dialect = {};
    lr_phrase_add(
        &dialect, "separated by %s, decimal %s, %s",
        known ? delimiter_names[known - delimiters] : (const char[]){info->delimiter, '\0'},
        info->decimal == ',' ? "comma" : "point", info->header ? "a header" : "no header");
    if (info->skipped_lines)
        lr_phrase_list(&dialect, "starting on line %zu", info->skipped_lines + 1);

    put_fact(page, "Format", dialect.text);
}

void put_columns(const Page *page, const lrtrain_table_info *info) {
    static const char *const headings[] = {"column", "type", "use", "missing", "levels", nullptr};
    Sheet sheet = {.left_columns = 3};
    for (const char *const *heading = headings; *heading; heading++)
        sheet_text(&sheet, *heading);
    sheet_end_row(&sheet);
    for (const lrtrain_column *column = info->columns; column < info->columns + info->column_count;
         column++) {
        Phrase use = {};
        lr_phrase_add(&use, "%s%s%s", column->role, column->left_out ? ": " : "",
                      column->left_out ? column->left_out : "");
        sheet_text(&sheet, column->name);
        sheet_text(&sheet, column->type);
        sheet_text(&sheet, use.text);
        sheet_count(&sheet, column->missing);
        if (column->levels)
            sheet_count(&sheet, column->levels);
        else
            sheet_text(&sheet, "");
    }
    sheet_print(&sheet, page);
}

static void write_text(const Page *page, const lrtrain_table_info *info) {
    Phrase size = {};
    lr_phrase_add(&size, "%.400s: %zu row%s, %zu column%s", info->name, info->rows,
                  plural(info->rows), info->column_count, plural(info->column_count));
    put_fact(page, "Data", size.text);
    put_format(page, info);
    put_columns(page, info);
    if (info->formula) {
        put_remark(page, "");
        put_fact(page, "Formula", info->formula);
    }
    for (size_t t = 0; t < info->terms.count; t++)
        put_fact(page, t ? "" : "Terms", info->terms.items[t]);
}

/* A file that training would refuse is still shown, since that helps to find the cause. */
bool run_inspect(Session *session) {
    lrtrain_table *table =
        lrtrain_inspect(&session->context, session->arguments.operands.items[0], &session->read);
    if (!table)
        return false;
    const lrtrain_table_info *info = lrtrain_table_describe(table);
    if (is_given(&session->arguments, OPT_JSON))
        write_json(info, &session->console, &session->outputs.report);
    else
        write_text(&session->page, info);
    const bool done = deliver(session) &&
                      (!info->problem || BAD_DATA(&session->context.error, "%s", info->problem));
    lrtrain_table_free(table);
    return done;
}
