/* What a candidate of a comparison changes, in words. */
#pragma once

#include "sim/study/compare.h"

/* A phrase for each setting, removal, changed field of a manifest and event, in the order in which they
 * apply: an array that owns them. */
GPtrArray *policy_text_changes(const Comparison *comparison, size_t index);
