/* Times as people's files have them. Those with the year last are 01.03.2024 10:00, 3/1/2024 1:05 PM,
 * 1-Mar-2024, March 1, 2024, a web server's 01/Mar/2024:10:00:00 +0000, and JavaScript's Fri Mar 01 2024
 * 10:00:00 GMT+0100 (CET). Points mean that the day is first. */
#pragma once

#include "sim/input/document/timestamp.h"
#include "sim/input/trace/trace.h"

typedef enum {
    CELL_DATE_NONE,
    CELL_DATE_READ,
    CELL_DATE_AMBIGUOUS, /* it takes an order to read it */
} CellDate;

/* An order that is unsaid is filled in by a date that can have only one. A year of two digits may as well be
 * the day, so without points or a month's name it is ambiguous until the order is said. */
CellDate cell_date_parse(const char *text, TraceDates *order, Timestamp *time);

/* A Unix time between 1989 and 2128, which tells its unit by its size. */
bool cell_time_from_unix(double number, Timestamp *time);

/* A Unix time or a date with the year first; else a number of `unit_s`, which is not `dated`. */
bool cell_time_parse(const char *text, double unit_s, Timestamp *time, bool *dated);
