// Writes any events as a CTF trace.
//
//   write_layout    decides how a class's events are stored: the one description
//   write_encode    turns an event into bytes by that description, on any worker
//   write_streams   appends those to packets, one stream for each CPU
//   write_metadata  declares that description, as TSDL (write_tsdl) or JSON (write_json)
#pragma once

#include "event/sink.h"
#include "event/trace.h"

struct ctf_write_options {
	unsigned major_version; // 1 for CTF 1.8, or 2
	bool big_endian;
};

// `folder` comes from output_open_folder. It and the catalog must outlive the sink.
struct sink *ctf_writer_create(const struct output *folder, const struct catalog *catalog,
			       struct ctf_write_options options);
