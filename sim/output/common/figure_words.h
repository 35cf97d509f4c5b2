/* A candidate's figures as every table and picture shows them. */
#pragma once

#include "sim/spec/words.h"
#include "sim/study/figures.h"

const char *figure_heading(FigureKind kind);

/* With its unit. */
Words figure_words(FigureKind kind, double figure);

/* What stands in place of a difference that has no figure to show: "-", "same" or "within noise". Else NULL.
 */
const char *difference_without_figure(Difference difference);
