# shellcheck shell=bash
# Completes commands and options from crosstrace's own help, so that it is never out of date.
_crosstrace() {
	local current=${COMP_WORDS[COMP_CWORD]} commands words
	commands=$(crosstrace --help | sed -n 's/^  \([a-z-]\+\( [a-z]\+\)\?\)  .*/\1/p')
	if [ "$COMP_CWORD" = 1 ]; then
		words=$(cut -d' ' -f1 <<< "$commands")
	elif [ "$COMP_CWORD" = 2 ] && grep -q "^${COMP_WORDS[1]} " <<< "$commands"; then
		words=$(grep "^${COMP_WORDS[1]} " <<< "$commands" | cut -d' ' -f2)
	elif [[ $current == -* ]]; then
		words=$(crosstrace help "${COMP_WORDS[@]:1:2}" 2> /dev/null |
			sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p')
	fi
	mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$current")
}
complete -o default -F _crosstrace crosstrace
