#include "sim/record/finding.h"

const char *finding_level_name(FindingLevel level)
{
    static const char *const names[] = {
        [LEVEL_ERROR] = "error", [LEVEL_WARNING] = "warning", [LEVEL_INFO] = "info"};
    return names[level];
}
