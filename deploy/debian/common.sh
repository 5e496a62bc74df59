# The steps that each of our Debian packages needs. Source it from the top of the source tree, and then:
#   start_package NAME
#   put usr/share/NAME FILE...
#   finish_package CONTROL VERSION ARCHITECTURE FOLDER ['Field: value'...]
# shellcheck shell=bash

# Debian requires an address. The project has none, so the default is in a domain that can never exist.
maintainer="${DEBFULLNAME:-The canond project} <${DEBEMAIL:-nobody@canond.invalid}>"

# Sets `root` to the folder that becomes the package, and `work` to a scratch folder. Both go when the script ends.
start_package() {
  umask 022
  package_name=$1
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  root=$work/debian/$package_name # Where dpkg-shlibdeps expects a package's files.
  put "usr/share/doc/$package_name" deploy/debian/copyright
}

# Usage: put FOLDER FILE..., where FOLDER is a path in the package.
put() { install -D -m 644 -t "$root/$1" "${@:2}"; }

# Debian requires a changelog. Ours names the release and leaves the rest to the manual.
write_changelog() {
  gzip -9n >"$root/usr/share/doc/$package_name/changelog.gz" <<EOF
canon ($1) unstable; urgency=medium

  * Release $1, which /usr/share/doc/canon/README.md describes.

 -- $maintainer  $(date --utc --rfc-email --date="@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")
EOF
}

# Writes FOLDER/NAME_VERSION_ARCHITECTURE.deb, and prints that path. CONTROL is a file with the fields that never
# change. Maintainer, Version, Architecture and Installed-Size are added to them.
finish_package() {
  local control=$1 version=$2 architecture=$3 folder=$4
  local package=$folder/${package_name}_${version}_$architecture.deb
  write_changelog "$version"
  mkdir -p "$root/DEBIAN" "$folder"
  # dpkg keeps the sums of configuration files by itself.
  (cd "$root" && find . \( -path ./DEBIAN -o -path ./etc \) -prune -o -type f -printf '%P\0' | LC_ALL=C sort -z |
    xargs -0 md5sum) >"$root/DEBIAN/md5sums"
  printf '%s\n' "$(<"$control")" "Maintainer: $maintainer" "Version: $version" "Architecture: $architecture" \
    "Installed-Size: $(du -sk "$root" | cut -f 1)" "${@:5}" >"$root/DEBIAN/control"
  # Debian does not accept zstd. For a quick build, set DPKG_DEB_COMPRESSOR_LEVEL=0.
  dpkg-deb --root-owner-group -Zxz --build "$root" "$package" >/dev/null
  echo "$package"
}
