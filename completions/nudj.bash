# Bash completion for nudj. The program itself works out the candidates, as "value<TAB>description" lines.
_nudj() {
    local words=() lines=() word line
    # Bash splits --flag=value at the "=", which nudj reads just as well without it.
    for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
        [[ $word == = ]] || words+=("$word")
    done
    mapfile -t lines < <(command nudj __complete -- "${words[@]}" "$2" 2>/dev/null)
    COMPREPLY=()
    for line in "${lines[@]}"; do
        word=${line%%$'\t'*}
        # Bash has no descriptions, so an id gets its message only while the candidates are just being listed.
        if [[ $COMP_TYPE == 63 && ${#lines[@]} -gt 1 && $word =~ ^[0-9]+$ ]]; then
            COMPREPLY+=("$word  (${line#*$'\t'})")
        else
            printf -v word %q "$word"
            COMPREPLY+=("${word/#\\~/\~}")
        fi
    done
    [[ ${COMPREPLY[0]-} == */ ]] && compopt -o nospace 2>/dev/null
    return 0
}
complete -F _nudj nudj
