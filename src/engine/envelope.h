/* A request or a reply as one line of plain text, which any engine can carry:
 *
 *   lrtrain-reply VERSION FILE BODY CHECKSUM
 *
 * The file's name is percent-encoded, and the body is in base 64. */
#ifndef ENGINE_ENVELOPE_H
#define ENGINE_ENVELOPE_H

#include "base/text.h"

#define REQUEST_WORD "lrtrain-request"
#define REPLY_WORD "lrtrain-reply"

typedef enum { NO_ENVELOPE, ENVELOPE_DAMAGED, ENVELOPE_OF_OTHER_VERSION, ENVELOPE_SOUND } Condition;

/* Zero is an empty one, and one can be opened again and again. */
typedef struct {
    Condition condition;
    Excerpt version;
    Buffer file, body; /* the first as far as it can be made out, in any condition */
    uint64_t checksum;
} Envelope;

/* Appends the line, and returns its checksum. */
uint64_t lr_seal(Buffer *out, const char *word, const char *file, Text body);
/* False if memory runs out. */
bool lr_open_envelope(Envelope *envelope, const char *word, Text line);
void lr_envelope_free(Envelope *envelope);

/* Goes on from the checksum of earlier pieces. It finds accidents, and not forgeries. */
uint64_t lr_checksum(uint64_t earlier, Text piece);

#endif
