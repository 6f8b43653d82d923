// A filter expression as it was parsed, before it is bound to any class.
#pragma once

#include "base/error.h"
#include "base/ranges.h"
#include "event/field.h"

#define MAX_FILTER_DEPTH 200

enum node_kind {
	NODE_ALL, // &&
	NODE_ANY, // ||
	NODE_NOT,
	NODE_EVENT,      // events whose name matches `subject`, a glob
	NODE_COMPARISON, // of the field `subject` with `operand`
};

enum comparison {
	COMPARE_EQUAL,
	COMPARE_UNEQUAL,
	COMPARE_AT_MOST,
	COMPARE_AT_LEAST,
	COMPARE_LESS,
	COMPARE_GREATER,
	COMPARE_SHARES_BITS,
	COMPARE_GLOB,
};

// The right side of a comparison. What it is taken for depends on the field that it meets.
struct operand {
	const char *text;
	bool is_integer, is_negative;
	uint64_t integer; // two's complement
	bool is_real;
	double real;
	struct ranges cpus; // of CPUS{...}, in the tree's arena
};

struct node {
	enum node_kind kind;
	const struct node *first_child, *next_sibling;

	const char *subject;
	size_t position;     // of the subject, in the expression
	size_t number;       // dense among the events and comparisons
	bool names_function; // "FIELD.function": the operand is the function that FIELD points into
	enum comparison comparison;
	struct operand operand;
};

struct expression_tree {
	const char *text;
	const struct node *root;
	VECTOR(const struct node *) leaves; // by number
	struct arena arena;
};

// Fills a zeroed tree, which needs deinitialising even after an error.
struct error *expression_tree_parse(struct expression_tree *tree, const char *text);
void expression_tree_deinit(struct expression_tree *tree);
// A usage error that shows the expression with a mark under `position`.
struct error *expression_error(const struct expression_tree *tree, size_t position,
			       const char *message);
