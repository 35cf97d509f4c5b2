/* The figure beside a step on a lesson's page: what it draws, and the controls that change its run.
 *
 * A control has a few values, so every position of a step's controls can be run beforehand. Positions are
 * numbered with the first control as the highest digit. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/output/page/playback_json.h"

#define FIGURE_KEYS "show", "zoom", "controls", "outcome"

enum {
    CONTROLS_MOST = 3,
    POSITIONS_MOST = 64,
};

typedef struct {
    const char *label, *path;
    const char *unit;    /* shown after each value */
    const Value *values; /* a list, each as --set takes it */
    size_t start;        /* the one that the step's own run has */
} Control;

/* It borrows from the lesson's document. */
typedef struct {
    ViewSet views;
    double from_s, to_s; /* equal for the whole run */
    Control controls[CONTROLS_MOST];
    size_t control_count;
    const Value *outcome; /* a string with placeholders, told of each position; or NULL */
} Figure;

/* What the step leaves out is taken from the lesson. */
Figure figure_read(const Field *step, const Field *lesson);

size_t figure_position_count(const Figure *figure);
size_t figure_start_position(const Figure *figure);

/* The step's `settings`, which may be NULL, with the controls that are off their start in that position; or
 * with `every` control. */
Value *figure_settings(const Figure *figure, const Value *settings, size_t position, bool every,
                       GError **error);
