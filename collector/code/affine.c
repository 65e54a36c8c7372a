/* SPDX-License-Identifier: GPL-3.0-or-later */
#include "collector/code/affine.h"

Affine affine_constant(uint64_t constant)
{
    return (Affine){.known = true, .constant = constant};
}

Affine affine_variable(int variable)
{
    return (Affine){.known = true, .count = 1, .terms = {{variable, 1}}};
}

static bool add_term(Affine *sum, int variable, uint64_t factor)
{
    int i = 0;
    while (i < sum->count && sum->terms[i].variable != variable)
        i++;
    if (i == AFFINE_MAX_TERMS)
        return false;
    if (i == sum->count) {
        sum->terms[sum->count++].variable = variable;
        sum->terms[i].factor = 0;
    }
    sum->terms[i].factor += factor;
    if (sum->terms[i].factor == 0)
        sum->terms[i] = sum->terms[--sum->count];
    return true;
}

Affine affine_add(Affine sum, int64_t factor, Affine addend)
{
    if (!sum.known || !addend.known)
        return (Affine){0};
    sum.constant += (uint64_t)factor * addend.constant;
    for (int i = 0; i < addend.count; i++) {
        if (!add_term(&sum, addend.terms[i].variable, (uint64_t)factor * addend.terms[i].factor))
            return (Affine){0};
    }
    return sum;
}

bool affine_is_constant(Affine affine)
{
    return affine.known && affine.count == 0;
}

uint64_t affine_variables(Affine affine)
{
    uint64_t variables = 0;
    for (int i = 0; i < affine.count; i++)
        variables |= variable_bit(affine.terms[i].variable);
    return variables;
}

uint64_t affine_evaluate(const Affine *affine, const uint64_t *variables)
{
    uint64_t value = affine->constant;
    for (int i = 0; i < affine->count; i++)
        value += affine->terms[i].factor * variables[affine->terms[i].variable];
    return value;
}
