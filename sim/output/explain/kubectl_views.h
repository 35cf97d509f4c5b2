/* An HPA as kubectl lays it out. Lines are never wrapped, as kubectl's are not. The sync must have happened.
 */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/record/moment.h"
#include "sim/spec/format.h"

void kubectl_draw_get(Screen *screen, const Moment *moment, const KeptSync *sync);
void kubectl_draw_describe(Screen *screen, const Moment *moment, const KeptSync *sync);

ShortText kubectl_age(TimeMs age_ms); /* "119s", "5m10s", "179m", "2d4h" */
