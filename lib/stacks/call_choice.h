/* Which of a stream's slices or samples the stacks are made of. */
#ifndef STACKS_CALL_CHOICE_H
#define STACKS_CALL_CHOICE_H

#include "select/choice.h"
#include "select/key_search.h"
#include "stacks/call_profile.h"

/*
 * Of the wanted candidates: the samples that the stream prefers, or else slices of work, or else
 * the one with the most samples, or else other slices. It warns of the rest, and fails the run if
 * the options ask for what is not there. `search` has looked for the options' argument. NULL
 * without memory.
 */
const struct candidate *call_choose(
    struct choice *choice, const struct call_options *options, struct key_search *search);

#endif
