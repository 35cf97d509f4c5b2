/* Missing values, which are NAN, in a series of rows. */
#pragma once

#include "sim/spec/observed.h"

size_t rows_with_values(const double *values, size_t count);

/* Takes away the values within `reach` rows of a missing one. */
void rows_widen_gaps(double *values, size_t count, size_t reach);

/* Adds a sentence to `notes` if the series of a dated `observed` has gaps: how long they are, and when. */
void rows_note_gaps(const Observed *observed, ObservedKind kind, GPtrArray *notes);

/* "2026-03-02 08:00 UTC", for the caller to free. */
char *rows_time_text(const Observed *observed, size_t row);
