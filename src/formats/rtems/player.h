// Plays one stream: merges its processors by time, follows its threads, and makes events of items.
#pragma once

#include "event/batch.h"
#include "formats/rtems/classes.h"

struct rtems_player;

struct rtems_player *rtems_player_create(const struct rtems_stream *stream,
					 const struct rtems_classes *classes);
void rtems_player_destroy(struct rtems_player *player);
// Adds events until the batch is about full, or the stream ends.
void rtems_player_fill(struct rtems_player *player, bool may_group_by_cpu, struct batch *batch);
// About how many bytes of the stream have been played.
uint64_t rtems_player_progress(const struct rtems_player *player);
// Says so if some of the times that were given are uncertain.
void rtems_player_advise(const struct rtems_player *player);
