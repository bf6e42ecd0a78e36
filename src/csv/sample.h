/* The first rows of a file, split by one delimiter, from which its layout is worked out. */
#ifndef CSV_SAMPLE_H
#define CSV_SAMPLE_H

#include "csv/lexer.h"

typedef struct {
    uint64_t start, end;
    size_t first;  /* of its fields, among the sample's */
    size_t count;  /* of fields */
    size_t width;  /* without the blank ones that trail */
    size_t filled; /* fields that are not blank */
} SampleRow;

/* Blank rows are left out. Start with only `lexer.kernels` set. */
typedef struct {
    Lexer lexer;
    RowStatus status; /* of the last row tried */
    const SampleRow *rows;
    size_t count;
    Buffer row_list, fields;
} Sample;

bool lr_sample_take(Sample *sample, const Source *source, uint64_t start, char delimiter,
                    lrtrain_error *error);
/* Takes the sample with whichever delimiter makes the best table of it. */
bool lr_sample_best(Sample *sample, const Source *source, uint64_t start, char decimal,
                    lrtrain_error *error);
void lr_sample_free(Sample *sample);

/* Blank past the row's end. */
Text lr_sample_cell(const Sample *sample, const SampleRow *row, size_t column);
/* The commonest number of fields. */
size_t lr_sample_usual_count(const Sample *sample);

#endif
