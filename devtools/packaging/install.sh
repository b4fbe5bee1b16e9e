#!/bin/sh
# Installs the files beside this script into a PostgreSQL installation.
# Usage: ./install.sh [PATH_TO_PG_CONFIG]
set -eu
umask 022

fail() {
    echo "error: $1" >&2
    exit 1
}

pg_config=$(command -v "${1:-pg_config}") || fail "${1:-pg_config} is not a program; give the path of pg_config"
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
major=$(cat "$here/POSTGRESQL_MAJOR")
version=$("$pg_config" --version)
case $version in
    "PostgreSQL $major"*) ;;
    *) fail "this archive is for PostgreSQL $major, and $pg_config belongs to $version" ;;
esac
[ -f "$("$pg_config" --sharedir)/extension/vector.control" ] || fail "pgvector 0.8 or later has to be installed first"
for folder in pkglibdir sharedir bindir; do
    target=$("$pg_config" --$folder)
    [ -w "$target" ] || fail "cannot write to $target; run this as its owner, or with sudo"
done

for folder in pkglibdir sharedir bindir; do
    target=$("$pg_config" --$folder)
    (cd "$here/$folder" && find . -type f) | while read -r file; do
        mkdir -p "$(dirname "$target/$file")"
        # By rename, because a running server has the old library and models mapped.
        cp "$here/$folder/$file" "$target/$file.partial"
        mv -f "$target/$file.partial" "$target/$file"
    done
done
echo "Installed. In each database that needs it, run: CREATE EXTENSION memory CASCADE;"
