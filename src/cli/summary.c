/* Runs as CSV. The columns are always the same, so that summaries can be joined with tail. */
#include "cli/metrics.h"
#include "cli/runs.h"

#include "base/bounds.h"
#include "base/decimal.h"

static void put_word(Buffer *out, const char *word) {
    lr_buffer_put(out, ",");
    lr_buffer_cell(out, text_of(word));
}

void put_csv_number(Buffer *out, double value, bool applies) {
    lr_buffer_put(out, ",");
    if (applies && !isnan(value))
        lr_buffer_number(out, value);
}

void write_summary(const Runs *runs, Buffer *out) {
    static const char *const prefixes[] = {"", "holdout_", "cv_"};
    lr_buffer_put(
        out, "name,file,model,loss,mode,lr,schedule,batch_size,l2,l1,seed,rows,epochs,status,cost");
    for (size_t set = 0; set < COUNT_OF(prefixes); set++)
        for (size_t m = 0; m < SCORE_METRICS; m++)
            lr_buffer_format(out, ",%s%s", prefixes[set], metric_table[m].name);
    lr_buffer_put(out, ",optimizer,momentum,optimum\n");
    for (size_t i = 0; i < runs->count; i++) {
        const lrtrain_result *result = runs->results[i];
        const lrtrain_settings *settings = &result->settings;
        const lrtrain_score *scores[] = {&result->training, &result->holdout, &result->cv};
        lr_buffer_cell(out, text_of(runs->names[i]));
        put_word(out, runs->data->name);
        put_word(out, lrtrain_model_names[settings->model]);
        put_word(out, loss_name(settings));
        put_word(out, lrtrain_mode_names[settings->mode]);
        put_csv_number(out, settings->lr, settings->lr > 0);
        put_word(out, settings->schedule ? lrtrain_schedule_names[settings->schedule] : "");
        put_csv_number(out, (double)settings->batch_size, settings->batch_size > 0);
        put_csv_number(out, fmax(settings->l2, 0), true);
        put_csv_number(out, fmax(settings->l1, 0), true);
        put_csv_number(out, (double)settings->seed, true);
        put_csv_number(out, (double)result->training.rows, true);
        put_csv_number(out, (double)result->epochs, true);
        put_word(out, lrtrain_status_names[result->status]);
        put_csv_number(out, result->cost, true);
        for (size_t set = 0; set < COUNT_OF(scores); set++)
            for (size_t m = 0; m < SCORE_METRICS; m++)
                put_csv_number(out, metric_value(&scores[set]->metrics, m), scores[set]->rows > 0);
        put_word(out, settings->optimizer ? lrtrain_optimizer_names[settings->optimizer] : "");
        put_csv_number(out, settings->momentum, settings->momentum >= 0);
        put_csv_number(out, result->optimum, true);
        lr_buffer_put(out, "\n");
    }
}
