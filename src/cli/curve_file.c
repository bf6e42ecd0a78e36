#include "cli/curves.h"

#include "base/bounds.h"
#include "base/decimal.h"
#include "csv/cell.h"
#include "csv/scan.h"

bool allocate_curve(Curve *curve, size_t count, Arena *arena) {
    curve->count = count;
    curve->epochs = NEW(arena, double, count);
    for (Measure m = 0; m < MEASURE_COUNT; m++)
        curve->measures[m] = NEW(arena, double, count);
    return !arena->failed;
}

/* A row of a curve: the epoch, and then each measure. */
typedef struct {
    double values[1 + MEASURE_COUNT];
} CurvePoint;

static void set_point(const Curve *curve, size_t index, CurvePoint point) {
    curve->epochs[index] = point.values[0];
    for (Measure m = 0; m < MEASURE_COUNT; m++)
        curve->measures[m][index] = point.values[1 + m];
}

Curves curves_of_runs(const Runs *runs, Arena *arena) {
    Curves curves = {NEW(arena, Curve, runs->count), 0};
    for (; curves.items && curves.count < runs->count; curves.count++) {
        const lrtrain_result *result = runs->results[curves.count];
        Curve *curve = &curves.items[curves.count];
        *curve = (Curve){.name = runs->names[curves.count],
                         .file = runs->data->name,
                         .optimum = result->optimum,
                         .has_diverged = result->status == LRTRAIN_DIVERGED};
        if (!allocate_curve(curve, result->epochs + 1, arena))
            break;
        for (size_t i = 0; i < curve->count; i++) {
            const lrtrain_measures own = result->curve[i].training, held = result->curve[i].holdout;
            set_point(
                curve, i,
                (CurvePoint){{(double)i, result->curve[i].cost, own.cross_entropy, own.mse,
                              own.error_rate, held.cross_entropy, held.mse, held.error_rate}});
        }
    }
    return curves;
}

void write_curve_file(Curves curves, Buffer *out) {
    const Measure end =
        isnan(curves.items->measures[HOLDOUT_MSE][0]) ? HOLDOUT_CROSS_ENTROPY : MEASURE_COUNT;
    lr_buffer_put(out, "run,epoch");
    for (Measure m = 0; m < end; m++)
        lr_buffer_format(out, ",%s", measure_names[m]);
    lr_buffer_put(out, "\n");
    for (const Curve *curve = curves.items; curve < curves.items + curves.count; curve++) {
        for (size_t i = 0; i < curve->count; i++) {
            lr_buffer_cell(out, text_of(curve->name));
            lr_buffer_put(out, ",");
            lr_buffer_number(out, curve->epochs[i]);
            for (Measure m = 0; m < end; m++) {
                lr_buffer_put(out, ",");
                if (!isnan(curve->measures[m][i]))
                    lr_buffer_number(out, curve->measures[m][i]);
            }
            lr_buffer_put(out, "\n");
        }
    }
}

typedef struct {
    Source source;
    Dialect dialect;
    size_t run_column, columns[1 + MEASURE_COUNT]; /* the width where one is absent */
    Curve curve;                                   /* being read */
    Buffer points;
    Buffer *curves;
    Arena *arena;
} CurveReader;

static bool end_curve(CurveReader *reader, lrtrain_error *error) {
    const CurvePoint *points = (const CurvePoint *)(const void *)reader->points.data;
    if (!buffer_ok(&reader->points, error) ||
        !allocate_curve(&reader->curve, reader->points.size / sizeof(CurvePoint), reader->arena))
        return out_of_memory(error);
    for (size_t i = 0; i < reader->curve.count; i++)
        set_point(&reader->curve, i, points[i]);
    reader->curve.has_diverged = seems_to_diverge(&reader->curve);
    lr_buffer_add(reader->curves, &reader->curve, sizeof reader->curve);
    reader->points.size = 0;
    if (reader->curves->size > MOST_RUNS * sizeof(Curve))
        return BAD_DATA(error, "%s: the curves pass the limit of %d runs", reader->source.name,
                        MOST_RUNS);
    return buffer_ok(reader->curves, error);
}

static bool read_point(const CurveReader *reader, const Chunk *chunk, const Span *row,
                       CurvePoint *point, lrtrain_error *error) {
    for (size_t i = 0; i < COUNT_OF(point->values); i++) {
        const size_t column = reader->columns[i];
        const Text text =
            column < reader->dialect.width ? field_text(chunk->text, row[column]) : text_of("");
        const Cell cell = lr_classify(text);
        const double value = cell.kind == CELL_INFINITE ? (double)INFINITY
                             : isnan(cell.with_point) || (reader->dialect.delimiter == ';' &&
                                                          cell.kind == CELL_COMMA_OR_THOUSANDS)
                                 ? cell.with_comma
                                 : cell.with_point;
        point->values[i] = value;
        if (i ? is_word(cell.kind) : !(value >= 0 && value <= 1e15))
            return BAD_DATA(error, "%s, line %zu, column %s: \"%s\" is not %s", reader->source.name,
                            lr_source_line(&reader->source, chunk->offset + row[column].start),
                            i ? measure_names[i - 1] : "epoch", lr_excerpt(text).text,
                            i ? "a number" : "an epoch");
    }
    return true;
}

/* A run ends where the name changes or the epochs start again. */
static bool read_rows(void *state, unsigned, const Chunk *chunk, lrtrain_error *error) {
    CurveReader *reader = state;
    for (const Span *row = chunk->cells; row < chunk->cells + chunk->rows * reader->dialect.width;
         row += reader->dialect.width) {
        Text name = field_text(chunk->text, row[reader->run_column]);
        if (name.size > 1 && strchr("=+-@", name.data[1]))
            lr_text_take(&name, "'");
        CurvePoint point;
        if (!read_point(reader, chunk, row, &point, error))
            return false;
        const CurvePoint *last =
            reader->points.size
                ? (const CurvePoint *)(const void *)(reader->points.data + reader->points.size) - 1
                : nullptr;
        if (!last || point.values[0] <= last->values[0] ||
            !text_equals(name, text_of(reader->curve.name))) {
            if (last && !end_curve(reader, error))
                return false;
            reader->curve.name = lr_arena_text(reader->arena, name.data, name.size);
        }
        lr_buffer_add(&reader->points, &point, sizeof point);
        if (!arena_ok(reader->arena, error) || !buffer_ok(&reader->points, error))
            return false;
    }
    return true;
}

static size_t find_column(const Dialect *dialect, const char *name) {
    size_t column = 0;
    while (column < dialect->width && strcmp(dialect->names[column], name) != 0)
        column++;
    return column;
}

static bool read_curves(CurveReader *reader, lrtrain_context *context) {
    const Dialect *dialect = &reader->dialect;
    if (!lr_find_dialect(context, &reader->source, &(lrtrain_read_options){},
                         &(HeadingHints){.header = LRTRAIN_HEADER_YES, .keeps_units = true},
                         reader->arena, &reader->dialect))
        return false;
    reader->run_column = find_column(dialect, "run");
    for (size_t i = 0; i < COUNT_OF(reader->columns); i++)
        reader->columns[i] = find_column(dialect, i ? measure_names[i - 1] : "epoch");
    if (larger(reader->run_column, larger(reader->columns[0], reader->columns[1 + COST])) ==
        dialect->width)
        return BAD_DATA(&context->error,
                        "%s: this is not a curve file, which has the columns run, epoch and cost; "
                        "--curve writes one",
                        reader->source.name);
    Skipped skipped;
    const Scan scan = {&reader->source, dialect,   dialect->end, 1,      reader,
                       nullptr,         read_rows, nullptr,      nullptr};
    return lr_scan(context, &scan, &skipped) &&
           (reader->points.size ||
            BAD_DATA(&context->error, "%s: the curve file has no rows", reader->source.name)) &&
           end_curve(reader, &context->error);
}

bool read_curve_file(lrtrain_context *context, const char *path, Buffer *curves, Arena *arena) {
    CurveReader reader = {.curve.file = path, .curves = curves, .arena = arena};
    const bool done = lr_source_open(&reader.source, path, nullptr, &context->error) &&
                      read_curves(&reader, context);
    lr_source_close(&reader.source);
    lr_buffer_free(&reader.points);
    return done;
}
