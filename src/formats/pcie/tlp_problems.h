// What a header alone shows to be wrong: with the packet itself, or with the request it answers.
#pragma once

#include "formats/pcie/tlp.h"

// Each is the number of a bit in a set.
enum tlp_problem {
	TLP_UNDEFINED_TYPE,
	TLP_BAD_LENGTH,
	TLP_BAD_BYTE_ENABLES,
	TLP_CROSSES_PAGE,
	TLP_NEEDLESS_LONG_ADDRESS,
	TLP_MISALIGNED_ATOMIC,
	TLP_BAD_ATTRIBUTES,
	TLP_RESERVED_STATUS,
	// Those above make a packet malformed.
	TLP_POISONED,
	TLP_UNSUPPORTED,
	TLP_ABORTED,
	TLP_REPORTS_ERROR,
	TLP_PROBLEM_COUNT,
};

#define TLP_MALFORMED ((1U << TLP_POISONED) - 1)

ALWAYS_INLINE unsigned tlp_problem_if(bool condition, enum tlp_problem problem)
{
	return (unsigned)condition << problem;
}

ALWAYS_INLINE bool tlp_byte_enables_are_legal(const struct tlp *tlp)
{
	unsigned first = tlp_first_enables(tlp), last = tlp_last_enables(tlp);
	unsigned length = tlp_length(tlp);

	if (length == 1)
		return !last;
	if (likely((first & last) == 0xf))
		return true;
	struct tlp_span span = tlp_span(tlp);
	bool may_have_holes = length == 2 && tlp_address(tlp) % 8 == 0;

	return first && last && (may_have_holes || span.enabled == span.extent);
}

ALWAYS_INLINE unsigned tlp_atomic_problems(const struct tlp *tlp)
{
	unsigned operand = (tlp->kind == TLP_CAS ? 2 : 4) * tlp_length(tlp);

	if (operand != 4 && operand != 8 && (operand != 16 || tlp->kind != TLP_CAS))
		return 1U << TLP_BAD_LENGTH;
	return tlp_problem_if(tlp_address(tlp) & (operand - 1), TLP_MISALIGNED_ATOMIC);
}

ALWAYS_INLINE unsigned tlp_request_problems(const struct tlp *tlp)
{
	unsigned found =
		tlp_problem_if(tlp_has_byte_enables(tlp) && !tlp_byte_enables_are_legal(tlp),
			       TLP_BAD_BYTE_ENABLES);

	if (unlikely(!tlp_is(tlp, TLP_MEMORY)))
		return found | tlp_problem_if(tlp_length(tlp) != 1, TLP_BAD_LENGTH) |
		       tlp_problem_if(tlp_traffic_class(tlp) ||
					      (tlp_attributes(tlp) & ~(unsigned)TLP_ID_ORDERING),
				      TLP_BAD_ATTRIBUTES);
	found |= tlp_problem_if(tlp_has_four_words(tlp) && !tlp->dw[2], TLP_NEEDLESS_LONG_ADDRESS);
	if (unlikely(tlp_is(tlp, TLP_ATOMIC)))
		return found | tlp_atomic_problems(tlp);
	// The length of a translation request is that of the answer, not of a range of memory.
	return found | tlp_problem_if(tlp_address(tlp) % 4096 + 4 * tlp_length(tlp) > 4096 &&
					      tlp_address_type(tlp) != TLP_TRANSLATION_REQUEST,
				      TLP_CROSSES_PAGE);
}

ALWAYS_INLINE unsigned tlp_status_problems(unsigned status)
{
	if (likely(status == TLP_SUCCESS || status == TLP_RETRY))
		return 0;
	if (status == TLP_UNSUPPORTED_REQUEST)
		return 1U << TLP_UNSUPPORTED;
	return 1U << (status == TLP_COMPLETER_ABORT ? TLP_ABORTED : TLP_RESERVED_STATUS);
}

// A set of enum tlp_problem.
ALWAYS_INLINE unsigned tlp_problems(const struct tlp *tlp)
{
	unsigned poisoned = tlp_problem_if(tlp_is_poisoned(tlp), TLP_POISONED);
	unsigned code = tlp_message_code(tlp);

	if (tlp_is(tlp, TLP_REQUEST))
		return poisoned | tlp_request_problems(tlp);
	if (tlp_is(tlp, TLP_COMPLETION))
		return poisoned | tlp_status_problems(tlp_status(tlp));
	if (tlp_is(tlp, TLP_MESSAGE))
		return poisoned | tlp_problem_if(code == TLP_ERR_COR || code == TLP_ERR_NONFATAL ||
							 code == TLP_ERR_FATAL,
						 TLP_REPORTS_ERROR);
	return 1U << TLP_UNDEFINED_TYPE;
}
