/* What each column holds in the rows of each class. */
#ifndef DESIGN_PROFILE_H
#define DESIGN_PROFILE_H

#include "design/pass.h"

/* It lasts until the executor's next pass. */
typedef struct {
    const Design *design;
    const Reply *reply;
} Profile;

typedef struct {
    double least, greatest;
} Range;

bool lr_profile(Profile *profile, Executor *executor, const Rows *rows, const Design *design);
bool lr_profile_has_class(const Profile *profile, size_t class_index);
/* Of a number, in the file's units, since centring can make small values equal. */
Range lr_profile_range(const Profile *profile, size_t class_index, const Feature *feature);
bool lr_profile_has_level(const Profile *profile, size_t class_index, const Feature *feature,
                          size_t level);

#endif
