#!/usr/bin/env bash
# From the 20 Newsgroups archive to a confusion matrix. Usage: 20newsgroups.sh [20news-bydate.tar.gz]
# The posts were collected by Ken Lang, and split by date by Jason Rennie.
set -euo pipefail

archive=${1:-20news-bydate.tar.gz}
[ $# -gt 0 ] || [ -f "$archive" ] || curl -fL -o "$archive" https://ndownloader.figshare.com/files/5975967

tar xzf "$archive"
howdah train 20news-bydate-train --encoding latin-1 -o news.howdah
howdah test news.howdah 20news-bydate-test --encoding latin-1
