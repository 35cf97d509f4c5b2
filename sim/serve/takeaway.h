/* What a user takes away from the playground. The YAML and the command are for the caller to free. */
#pragma once

#include "sim/serve/play.h"

/* Each object that the settings change, whole, as `compare --policy` takes it. */
char *takeaway_yaml(const Play *play, GError **error);

/* A shell command that repeats the run; empty if there is none. */
char *takeaway_command(const Play *play, TrafficEngine engine);

/* A sentence on that command, or on why there is none. */
const char *takeaway_command_note(const Play *play);
