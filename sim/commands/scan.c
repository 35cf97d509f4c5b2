#include "sim/commands/commands.h"

bool command_scan(const Options *options, Outcome *outcome, GError **error)
{
    (void)options;
    (void)outcome;
    g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "scan: this build cannot read from Prometheus");
    return false;
}
