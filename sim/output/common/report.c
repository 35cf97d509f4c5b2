#include "sim/output/common/report.h"

Screen report_screen(Report *report)
{
    report->outline = outline_new();
    return (Screen){.style.full = true, .outline = report->outline};
}

void report_clear(Report *report)
{
    g_clear_pointer(&report->outline, outline_free);
}
