/* A parsed formula, as its parser and its evaluator share it. */
#pragma once

#include "models/autoscalers/keda_formula.h"

enum {
    FORMULA_MOST_NODES = 512,
    FORMULA_MOST_DEPTH = 48,
    FORMULA_MOST_ITEMS = 64, /* in a list or a call */
};

// clang-format off
typedef enum {
    OP_NIL, OP_BOOL, OP_INTEGER, OP_FLOAT, OP_TRIGGER, OP_ITEM,
    OP_NOT, OP_NEGATE, OP_IDENTITY, OP_ABS, OP_CEIL, OP_FLOOR, OP_ROUND, OP_TO_FLOAT, OP_TO_INTEGER,
    OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_MODULO, OP_POWER,
    OP_LESS, OP_AT_MOST, OP_MORE, OP_AT_LEAST, OP_EQUAL, OP_UNEQUAL,
    OP_AND, OP_OR, OP_COALESCE, OP_CHOOSE,
    OP_MIN, OP_MAX, OP_SUM, OP_MEAN, OP_MEDIAN, OP_LEN, OP_COUNT, OP_ANY, OP_ALL, OP_NONE,
    OP_LIST, OP_FILTER, OP_MAP,
} FormulaOp;
// clang-format on

typedef struct FormulaNode {
    FormulaOp op;
    double number; /* a literal, or a trigger's index */
    struct FormulaNode *operands, *next;
} FormulaNode;

struct KedaFormula {
    const FormulaNode *root;
    bool may_be_nil; /* KEDA allows that result only of a formula with ?? */
    size_t count;
    FormulaNode nodes[FORMULA_MOST_NODES];
};

static inline bool formula_is_list(const FormulaNode *node)
{
    return node->op >= OP_LIST;
}
