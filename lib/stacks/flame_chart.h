/*
 * A filter for the writers of timelines, which draws stack samples as slices. Every other event,
 * SPE records included, goes straight through. The slices come at the end, a track at a time, by
 * start and parents first, with the samples' @cat and with the file of a frame that has one.
 *
 * A sample lasts until the next one of its thread. If that is over half an interval late, the
 * thread did not run, and the sample lasts one interval: its weight if that is a time, or else the
 * usual distance between samples of its kind. Edges are whole nanoseconds. A sample that weighs no
 * time, as that of a waiting thread does, is only counted.
 *
 * If the stream has slices of its own, or a thread has several kinds of sample, each kind is drawn
 * on a track under the thread's, such as "cpu-clock 42". Samples with no times are left out, with a
 * warning that names the programs for them.
 */
#ifndef STACKS_FLAME_CHART_H
#define STACKS_FLAME_CHART_H

#include "ev/sample.h"

MUST_USE struct ev_sink *flame_chart_open(struct ev_sink *next, struct diag *diag);

#endif
