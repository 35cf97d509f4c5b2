/* Dates with the year last, as spreadsheets write them: 01.03.2024 10:00, 3/1/2024 1:05 PM, 1-Mar-2024 or
 * March 1, 2024. Points mean that the day is first. */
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
