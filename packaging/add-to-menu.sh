#!/bin/sh
# Put the bundle that holds this script into the user's application menu. Rerun it after a move.
set -eu

bundle=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/icons/hicolor/scalable/apps"
cp "$bundle/shearscope.svg" "$data/icons/hicolor/scalable/apps/"
{
    grep -v '^Exec=' "$bundle/shearscope.desktop"
    # A desktop entry escapes a quoted path twice, and doubles per cent signs.
    printf 'Exec="%s/shearscope" %%F\n' \
        "$(printf %s "$bundle" | sed -e 's/["`$\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')"
} >"$data/applications/shearscope.desktop"
echo "ShearScope is now in the application menu."
