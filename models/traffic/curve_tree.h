/* The inside of a curve, for curve.c, which builds it, and curve_values.c, which reads it. */
#pragma once

#include "models/traffic/curve.h"

enum {
    WAVE_STRIDE_S = 64,
    DAY_S = 86400,
};

typedef enum {
    CURVE_PIECES,
    CURVE_TABLE,
    CURVE_WAVE,
    CURVE_NOISE,
    CURVE_IMPULSES,
    CURVE_SUM,
    CURVE_PRODUCT,
} CurveKind;

typedef struct {
    double cos, sin;
} Rotation;

typedef struct {
    double middle_rps, swing_rps;
    double period_s, peak_at_s;
    bool by_the_clock;
    Rotation *turns; /* the angle of each second within a stride */
} Wave;

typedef struct {
    double sigma; /* of the logarithm */
    double period_s;
    uint64_t salt;
} Noise;

typedef struct {
    TimeMs first_ms;
    TimeMs period_ms; /* TIME_NEVER: only once */
    double count;
} Impulses;

struct Curve {
    CurveKind kind;
    double ceiling;
    bool has_impulses;
    size_t count; /* of pieces, seconds or parts */
    union {
        CurvePiece *pieces;
        double *table;
        Wave wave;
        Noise noise;
        Impulses impulses;
        const Curve **parts;
    };
};
