/* Five-field cron schedules, as KEDA's cron trigger reads them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Bit N of a field is set if the value N fits. */
typedef struct {
    uint64_t minutes, hours, days, months, weekdays;
    bool either_day; /* both day fields are restricted, so one that fits is enough */
} Cron;

bool cron_parse(const char *text, Cron *cron);

/* The first moment after `unix_s` that fits; INT64_MAX if there is none within five years. */
int64_t cron_next_s(const Cron *cron, GTimeZone *zone, int64_t unix_s);

typedef struct {
    Cron start, end;
    GTimeZone *zone;
} CronWindow;

typedef struct {
    bool open;
    int64_t until_unix_s; /* it stays so at least until then */
} CronPhase;

CronPhase cron_window_at(const CronWindow *window, int64_t unix_s);
