// The kinds of TLP, and the names of their codes.
#include "formats/pcie/tlp.h"

#define WITH_EITHER_ADDRESS(first_byte, kind) [first_byte] = (kind), [(first_byte) | 0x20] = (kind)
#define WITH_EACH_ROUTE(first_byte, kind) \
	[first_byte] = (kind), (kind), (kind), (kind), (kind), (kind)

const uint8_t tlp_kind_by_first_byte[256] = {
	WITH_EITHER_ADDRESS(0x00, TLP_MRD),
	WITH_EITHER_ADDRESS(0x01, TLP_MRDLK),
	WITH_EITHER_ADDRESS(0x40, TLP_MWR),
	WITH_EITHER_ADDRESS(0x4c, TLP_FETCHADD),
	WITH_EITHER_ADDRESS(0x4d, TLP_SWAP),
	WITH_EITHER_ADDRESS(0x4e, TLP_CAS),
	WITH_EITHER_ADDRESS(0x5b, TLP_DMWR),
	[0x02] = TLP_IORD,
	[0x42] = TLP_IOWR,
	[0x04] = TLP_CFGRD0,
	[0x44] = TLP_CFGWR0,
	[0x05] = TLP_CFGRD1,
	[0x45] = TLP_CFGWR1,
	[0x0a] = TLP_CPL,
	[0x4a] = TLP_CPLD,
	[0x0b] = TLP_CPLLK,
	[0x4b] = TLP_CPLDLK,
	WITH_EACH_ROUTE(0x30, TLP_MSG),
	WITH_EACH_ROUTE(0x70, TLP_MSGD),
};

struct wording {
	struct text name, meaning;
};

// clang-format off
#define WORDING(name, meaning) { { name, sizeof(name) - 1 }, { meaning, sizeof(meaning) - 1 } }
// clang-format on

static const struct wording kinds[TLP_KIND_COUNT] = {
	[TLP_INVALID] = WORDING("invalid", "no packet type"),
	[TLP_MRD] = WORDING("MRd", "memory read"),
	[TLP_MRDLK] = WORDING("MRdLk", "locked memory read"),
	[TLP_MWR] = WORDING("MWr", "memory write"),
	[TLP_DMWR] = WORDING("DMWr", "deferrable memory write"),
	[TLP_FETCHADD] = WORDING("FetchAdd", "atomic fetch and add"),
	[TLP_SWAP] = WORDING("Swap", "atomic swap"),
	[TLP_CAS] = WORDING("CAS", "atomic compare and swap"),
	[TLP_IORD] = WORDING("IORd", "I/O read"),
	[TLP_IOWR] = WORDING("IOWr", "I/O write"),
	[TLP_CFGRD0] = WORDING("CfgRd0", "configuration read"),
	[TLP_CFGWR0] = WORDING("CfgWr0", "configuration write"),
	[TLP_CFGRD1] = WORDING("CfgRd1", "type 1 configuration read"),
	[TLP_CFGWR1] = WORDING("CfgWr1", "type 1 configuration write"),
	[TLP_CPL] = WORDING("Cpl", "completion"),
	[TLP_CPLD] = WORDING("CplD", "completion"),
	[TLP_CPLLK] = WORDING("CplLk", "locked completion"),
	[TLP_CPLDLK] = WORDING("CplDLk", "locked completion"),
	[TLP_MSG] = WORDING("Msg", "message"),
	[TLP_MSGD] = WORDING("MsgD", "message"),
};

static const struct wording statuses[8] = {
	[TLP_SUCCESS] = WORDING("SC", "success"),
	[TLP_UNSUPPORTED_REQUEST] = WORDING("UR", "unsupported request"),
	[TLP_RETRY] = WORDING("CRS", "retry later"),
	[3] = WORDING("reserved", "status 3"),
	[TLP_COMPLETER_ABORT] = WORDING("CA", "completer abort"),
	[5] = WORDING("reserved", "status 5"),
	[6] = WORDING("reserved", "status 6"),
	[7] = WORDING("reserved", "status 7"),
};

static const char *const messages[] = {
	[0x00] = "Unlock",
	[0x01] = "ATS Invalidate Request",
	[0x02] = "ATS Invalidate Completion",
	[0x04] = "Page Request",
	[0x05] = "PRG Response",
	[TLP_LTR] = "LTR",
	[0x12] = "OBFF",
	[0x14] = "PM_Active_State_Nak",
	[0x18] = "PM_PME",
	[0x19] = "PME_Turn_Off",
	[0x1b] = "PME_TO_Ack",
	[0x20] = "Assert_INTA",
	[0x21] = "Assert_INTB",
	[0x22] = "Assert_INTC",
	[0x23] = "Assert_INTD",
	[0x24] = "Deassert_INTA",
	[0x25] = "Deassert_INTB",
	[0x26] = "Deassert_INTC",
	[0x27] = "Deassert_INTD",
	[TLP_ERR_COR] = "ERR_COR",
	[TLP_ERR_NONFATAL] = "ERR_NONFATAL",
	[TLP_ERR_FATAL] = "ERR_FATAL",
	[0x50] = "Set_Slot_Power_Limit",
	[0x52] = "PTM Request",
	[0x53] = "PTM Response",
	[TLP_VENDOR_DEFINED_0] = "Vendor_Defined type 0",
	[TLP_VENDOR_DEFINED_1] = "Vendor_Defined type 1",
};

struct text tlp_kind_name(enum tlp_kind kind)
{
	return kinds[kind].name;
}

struct text tlp_kind_meaning(enum tlp_kind kind)
{
	return kinds[kind].meaning;
}

struct text tlp_status_name(unsigned status)
{
	return statuses[status].name;
}

struct text tlp_status_meaning(unsigned status)
{
	return statuses[status].meaning;
}

struct text tlp_message_name(unsigned code)
{
	return text_of(code < ARRAY_LENGTH(messages) && messages[code] ? messages[code] : "");
}
