// A logged TLP as typed fields: those of "pcie:tlp" events, and the columns of CSV.
#pragma once

#include "formats/pcie/ptt_piece.h"

enum tlp_column {
	// Of a PTT entry.
	COLUMN_CHUNK,
	COLUMN_OFFSET,
	COLUMN_ENTRY,
	COLUMN_TIME,
	COLUMN_PREFIX,
	COLUMN_PASID,
	COLUMN_SO,
	COLUMN_WORDS,
	// Of a header.
	COLUMN_KIND,
	COLUMN_FMT,
	COLUMN_TYPE,
	COLUMN_TC,
	COLUMN_ATTR,
	COLUMN_LN,
	COLUMN_TH,
	COLUMN_TD,
	COLUMN_EP,
	COLUMN_AT,
	COLUMN_LENGTH,
	COLUMN_LENGTH_DW,
	COLUMN_REQUESTER,
	COLUMN_TAG,
	COLUMN_FIRST_BE,
	COLUMN_LAST_BE,
	COLUMN_ADDRESS,
	COLUMN_PH,
	COLUMN_TARGET,
	COLUMN_CFG_OFFSET,
	COLUMN_COMPLETER,
	COLUMN_STATUS,
	COLUMN_BCM,
	COLUMN_BYTE_COUNT,
	COLUMN_LOWER_ADDR,
	COLUMN_MSG_ROUTE,
	COLUMN_MSG_CODE,
	COLUMN_MSG_DW2,
	COLUMN_MSG_DW3,
	// Derived.
	COLUMN_MSG_NAME,
	COLUMN_BYTES,
	COLUMN_PROBLEMS,
	COLUMN_ROW,
	TLP_COLUMN_COUNT,
};

extern const struct field tlp_fields[TLP_COLUMN_COUNT];

// These fill TLP_COLUMN_COUNT values; what does not apply or was not logged is absent. Strings go
// in `scratch`, and hold no comma, quote or control character.
void tlp_values(const struct tlp *tlp, struct arena *scratch, struct value *values);
void ptt_entry_values(const struct ptt_entry *entry, struct ptt_place place, struct arena *scratch,
		      struct value *values);
