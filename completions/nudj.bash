# Bash completion for nudj. The program itself works out the candidates, as "value<TAB>description" lines.
_nudj() {
    local words=() lines=() word line typed=${COMP_LINE:0:COMP_POINT} current=$2 quote=
    # Bash splits --flag=value at the "=", which nudj reads just as well without it.
    for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
        [[ $word == = ]] || words+=("$word")
    done
    # It splits a:b too, and then replaces only what follows the colon.
    typed=${typed%"$current"}
    local before=${typed##*[[:space:]=]}
    if [[ $before == *[\"\'] ]]; then
        quote=${before: -1} before=
    elif [[ $before == *: ]]; then
        while [[ ${words[-1]} == : || ${words[-1]} && $before == *"${words[-1]}":* && ${#words[@]} -gt 1 ]]; do
            unset 'words[-1]'
        done
    else
        before=
    fi
    [[ $quote ]] || current=${current//\\/}
    mapfile -t lines < <(command nudj __complete -- "${words[@]}" "$before$current" 2>/dev/null)
    COMPREPLY=()
    for line in "${lines[@]}"; do
        word=${line%%$'\t'*}
        # Bash has no descriptions, so an id gets its message only while the candidates are just being listed.
        if [[ $COMP_TYPE == 63 && ${#lines[@]} -gt 1 && $word =~ ^[0-9]+$ ]]; then
            COMPREPLY+=("$word  (${line#*$'\t'})")
        elif [[ $quote ]]; then
            # Bash closes the quote itself. What would end it or be expanded in it is not offered.
            [[ $word == *"$quote"* || $quote == \" && $word == *[\$\`\\!]* ]] || COMPREPLY+=("$word")
        else
            printf -v word %q "${word#"$before"}"
            COMPREPLY+=("${word/#\\~/\~}")
        fi
    done
    [[ ${COMPREPLY[0]-} == */ ]] && compopt -o nospace 2>/dev/null
    return 0
}
complete -F _nudj nudj
