/* How two versions of an object differ, field by field. */
#pragma once

#include "sim/input/document/value.h"

typedef struct {
    char *path;
    char *change; /* "70 -> 60", "unset -> 0.05" */
} FieldChange;

/* An array with a FieldChange for each leaf that differs. Lists of different lengths count as one leaf. */
GArray *field_changes(const Value *before, const Value *after);
