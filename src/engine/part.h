/* The end of an engine that is with a file. */
#ifndef ENGINE_PART_H
#define ENGINE_PART_H

#include "base/text.h"

/* Appends one line of reply. If the file cannot be answered for, the reply says why, and so does
 * the context; `*is_answer` is then false. False, with no reply, if the request is not one. */
bool lr_answer(lrtrain_context *context, Text request, const char *path, Buffer *out,
               bool *is_answer);

#endif
