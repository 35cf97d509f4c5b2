/* Cells of a CSV file. No text can become a spreadsheet's formula, or leave its cell. */
#pragma once

#include <glib.h>

/* For the caller to free. */
char *csv_text(const char *text);

/* Whole numbers in full, so that times and bytes stay exact; the rest to six digits. One that is not finite
 * leaves the cell empty. */
void csv_append_number(GString *text, double number);
