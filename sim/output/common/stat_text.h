/* A candidate's figures as every table and picture shows them. */
#pragma once

#include "sim/spec/format.h"
#include "sim/study/stats.h"

/* What stands in place of a difference that has no figure to show: "-", "same" or "within noise". Else NULL.
 */
const char *difference_without_stat(Difference difference);
