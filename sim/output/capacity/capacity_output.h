/* The result of `capacity`: on the screen, as JSON, and as files. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/screen.h"
#include "sim/study/capacity/capacity_study.h"

void capacity_screen_draw(Screen *screen, const CapacityStudy *study);

/* The format hpasim-capacity/1. */
json_t *json_of_capacity(const CapacityStudy *study);

/* The flags with which `run`, given the same inputs, repeats the run at the load that was reached.
 * `separator` goes between two flags. For the caller to free. */
char *capacity_flags(const CapacityStudy *study, const char *separator);

bool capacity_files_write(const char *folder, const CapacityStudy *study, const char *command,
                          GPtrArray *notes, GError **error);
