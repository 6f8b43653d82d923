#compdef crosstrace
# Completes commands and options from crosstrace's own help, so that it is never out of date.
local -a names subcommands choices
names=(${(f)"$(crosstrace --help | sed -n 's/^  \([a-z-]\+\( [a-z]\+\)\?\)  .*/\1/p')"})
subcommands=(${${(M)names:#${words[2]} *}#* })
if (( CURRENT == 2 )); then
	choices=(${names%% *})
elif (( CURRENT == 3 && $#subcommands )); then
	choices=($subcommands)
elif [[ $PREFIX == -* ]]; then
	choices=(${(f)"$(crosstrace help $words[2,3] 2> /dev/null |
		sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p')"})
else
	_files
	return
fi
compadd -a choices
