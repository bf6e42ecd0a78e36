/* Fuzz targets. Each aborts if lrtrain misbehaves on the bytes that it is given. */
#ifndef FUZZ_TARGETS_H
#define FUZZ_TARGETS_H

#include "base/text.h"

/* FUZZ_TARGET names the target: csv, number, model, curve, formula or engine. FUZZ_FILE names a
 * scratch file. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

void require(bool holds, const char *what);
/* In the scratch file, whose path it returns. */
const char *save(Text text);
lrtrain_context small_context(lrtrain_kernels kernels);
void fuzz_engine(Text text);

#endif
