/* A number as a spreadsheet writes it, in any locale: 1204.5, 1204,5, 1,204.5, 1.204,5, 1 204,5 or 1.2e3. */
#pragma once

#include <stdbool.h>

typedef struct {
    double value;
    char decimal_mark; /* what the number proves the file's to be; or 0 */
    /* The mark in a number such as 1,204, which is read as a fraction and may be a thousand times that; or 0.
     */
    char doubtful_mark;
} CellNumber;

bool cell_number_parse(const char *text, CellNumber *number);
