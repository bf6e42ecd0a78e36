/* Parts that the reports for people share. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "cli/runs.h"
#include "cli/sheet.h"

/* What became of the rows and cells of a file, and how they were weighed. */
typedef struct {
    size_t skipped_rows, dropped_rows, filled_cells;
    lrtrain_weighting weighting;
    double weight;
} Handling;

/* inspect_command.c: how the file is laid out, and what each column is. */
void put_format(const Page *page, const lrtrain_table_info *info);
void put_columns(const Page *page, const lrtrain_table_info *info);

void put_handling(const Page *page, Handling handling);
/* That, what was read, and what is predicted. */
void put_data_facts(const Page *page, const Runs *runs);
/* terms_report.c */
void put_terms(const Page *page, const lrtrain_result *result);
/* A column for each score that has rows, and a row for each metric that applies. */
void put_scores(const Page *page, const lrtrain_score *const *scores, const char *const *names,
                size_t count);
/* "on standardised features", or the like. */
const char *scaling_phrase(const lrtrain_settings *settings);
/* Adds any optimizer but the plain one. */
void list_optimizer(Phrase *phrase, const lrtrain_settings *settings);
/* " (constant)", or the like, to follow a rate. */
const char *schedule_phrase(const lrtrain_settings *settings);

#endif
