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

void put_handling(Session *session, Handling handling);
/* That, what was read, and what is predicted. */
void put_data_facts(Session *session, const Runs *runs);
/* A column for each score that has rows, and a row for each metric that applies. */
void put_scores(Session *session, const lrtrain_score *const *scores, const char *const *names,
                size_t count);
/* "on standardised features", or the like. */
const char *scaling_phrase(const lrtrain_settings *settings);
/* " (constant)", or the like, to follow a rate. */
const char *schedule_phrase(const lrtrain_settings *settings);

#endif
