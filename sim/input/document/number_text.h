/* Numbers that are written as text, in any locale. Each gives NAN unless the whole text is of its form. */
#pragma once

double parse_number(const char *text);  /* "-1.5e3" */
double parse_seconds(const char *text); /* "90", "250ms", "1h30m" */
double parse_share(const char *text);   /* "0.05", "5%" */
