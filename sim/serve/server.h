/* The playground's HTTP server: on 127.0.0.1 only, for its own page only, and one request at a time. */
#pragma once

#include "sim/commands/commands.h"

/* Unlike the other commands it prints, its address, and returns only if it fails. */
bool command_serve(const Options *options, Outcome *outcome, GError **error);
