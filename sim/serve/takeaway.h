/* What a user takes away from the playground. Both texts are for the caller to free. */
#pragma once

#include "sim/serve/play.h"

/* Each object that the settings change, whole, as `compare --policy` takes it. */
char *takeaway_yaml(const Play *play, GError **error);

/* A shell command that repeats the run. */
char *takeaway_command(const Play *play, TrafficEngine engine);
