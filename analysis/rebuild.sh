#!/usr/bin/env bash
# Trains a bundled model anew, into runs/. Run it again after a kill, and it carries on.
#
#   analysis/rebuild.sh yelp
#   analysis/rebuild.sh imdb                         after yelp
#   analysis/rebuild.sh sentiment FLIPS.csv
#   analysis/rebuild.sh detox PARADETOX.csv CORPUS [REWRITES.csv]
#   analysis/rebuild.sh polite
#
# docs/training.md describes the files, and how the result differs from the bundled weights.
set -euo pipefail
here=$(dirname "$0")

# train NAME ARGUMENTS...: into runs/NAME, with settings/NAME.json if there is one.
train() {
    local name=$1 config=()
    shift
    if [[ -f runs/$name/config.json && ! -d runs/$name/.progress ]]; then return; fi
    if [[ -f $here/settings/$name.json ]]; then config=(--config "$here/settings/$name.json"); fi
    amsf train "$@" -o "runs/$name" "${config[@]}" --resume
}

# editor_round MODEL N PAIRS: each starts from the one before, if there is one.
editor_round() {
    local parent=()
    if [[ -d runs/$1-$(($2 - 1)) ]]; then parent=(--from "runs/$1-$(($2 - 1))"); fi
    python "$here/select_pairs.py" "$1" "$3" --round "$2" -o "runs/$1-$2.csv"
    train "$1-$2" --pairs "runs/$1-$2.csv" "${parent[@]}"
}

mkdir -p runs
case ${1:?name a model} in
yelp)
    [[ -d runs/yelp-data ]] || amsf data yelp -o runs/yelp-data
    train yelp-1 runs/yelp-data --method paper
    train yelp-2 runs/yelp-data --method paper --from runs/yelp-1 --only cloze --only styled --ablations --seed 1
    ;;
imdb)
    [[ -d runs/imdb-data ]] || amsf data imdb -o runs/imdb-data
    train imdb-1 runs/imdb-data --method paper --from runs/yelp-1
    train imdb-2 runs/imdb-data --method paper --from runs/imdb-1 --only cloze --only styled --seed 1
    ;;
sentiment)
    for round in 1 2 3; do editor_round sentiment "$round" "${2:?name the flips}"; done
    ;;
detox)
    train detox-0 "${3:?name the pairs and the corpus}" --method paper --to neutral --keep-meaning
    for round in 1 2 3 4; do editor_round detox "$round" "$2"; done
    editor_round detox 5 "${4:-$2}"
    ;;
polite)
    python "$here/select_pairs.py" polite -o runs/polite-1.csv
    train polite-1 --pairs runs/polite-1.csv --from detox --keep-meaning
    for round in 2 3 4 5; do
        python "$here/select_pairs.py" polite --round "$round" -o "runs/polite-$round.csv"
        train "polite-$round" --pairs "runs/polite-$round.csv" --from "runs/polite-$((round - 1))"
    done
    ;;
*)
    echo "There is no bundled model $1." >&2
    exit 1
    ;;
esac
