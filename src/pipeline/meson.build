library_sources += files(
  'crew.c', 'feed.c', 'filter.c', 'formats.c', 'session.c', 'time_ranges.c', 'tracker.c',
  'turnstile.c', 'workers.c',
)
