/*
 * Keeps, in the index, all that a picture needs: every slice with its depth, samples as a flame
 * chart, and each counter's values. Arguments stay in the text. view/picture.h reads it.
 */
#ifndef VIEW_RECORDER_H
#define VIEW_RECORDER_H

#include "index/indexer.h"

picture_opener recorder_open;

#endif
