/* The functions of `curve` and `dist`, and the keys of their arguments. What they make is up to recipe.h. */
#pragma once

#include "sim/input/document/keys.h"

typedef enum {
    MAKE_STEP,
    MAKE_RAMP,
    MAKE_SPIKE,
    MAKE_STEPS,
    MAKE_SINE,
    MAKE_DAILY,
    MAKE_NOISE,
    MAKE_EVERY,
    MAKE_BURST,
    MAKE_TRACE,
    MAKE_FIXED,
    MAKE_LOGNORMAL,
    CONSTRUCTOR_COUNT,
} ConstructorKind;

/* Where the keys are stored, but for those of a trace. */
typedef struct {
    double from_rps, to_rps; /* also base and peak, or low and high */
    double at_s, rise_s, hold_s, fall_s, period_s, mean_s;
    double count, spread;
} Shape;

typedef struct {
    const char *name, *help;
    const KeySection *keys;             /* NULL: the argument is not a map */
    const char *annotation, *signature; /* of such an argument: its type, and how it is written */
} Constructor;

extern const Constructor CONSTRUCTORS[CONSTRUCTOR_COUNT];
