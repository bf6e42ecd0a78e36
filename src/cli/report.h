/* Parts that the reports for people share. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "cli/runs.h"
#include "cli/sheet.h"

/* What was read, and what is predicted. */
void put_data_facts(Session *session, const Runs *runs);
/* A column for each score that has rows, and a row for each metric that applies. */
void put_scores(Session *session, const lrtrain_score *const *scores, const char *const *names,
                size_t count);
/* "on standardised features", or the like. */
const char *scaling_phrase(const lrtrain_settings *settings);

#endif
