/* A utilization target may be typed as "70%", where a manifest has 70. */
#pragma once

#include "sim/input/document/field.h"

/* The number in a field that holds such text, else NULL. */
Value *hpa_percent_as_number(const Field *field);
