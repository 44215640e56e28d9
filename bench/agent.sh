#!/usr/bin/env bash
# A scripted agent for the base loop, which logs when it ran. $1/<story>.<step> lists the seconds that it sleeps the
# first time, the second time and so on. $1/<step>.sh is more for it to do.
started=$EPOCHREALTIME
set -e
data=$1
story=${STORYLOOP_STORY:-run}
step=$STORYLOOP_STEP

set_status() {
  sed "s/^  $story: .*/  $story: $1/" "$STORYLOOP_BOARD" >"$STORYLOOP_TMP/board"
  cat "$STORYLOOP_TMP/board" >"$STORYLOOP_BOARD"
}

# The work is done while the sleep runs, so that a step takes its stated time and no more.
if [ -e "$data/$story.$step" ]; then
  read -r seconds later <"$data/$story.$step"
  echo "${later:-$seconds}" >"$data/$story.$step"
  sleep "$seconds" &
fi
case $step in
  create)
    printf '# Story %s\n\n- [ ] Write it\n' "$story" >"$STORYLOOP_STORY_FILE"
    set_status ready-for-dev
    ;;
  dev)
    echo "$story" >"src/$story.txt"
    text=$(<"$STORYLOOP_STORY_FILE")
    echo "${text//- \[ \]/- [x]}" >"$STORYLOOP_STORY_FILE"
    set_status review
    ;;
  review)
    printf '\n### Verdicts\n\n- met: It works: its test passes\n' >>"$STORYLOOP_STORY_FILE"
    set_status done
    ;;
esac
if [ -e "$data/$step.sh" ]; then . "$data/$step.sh"; fi
wait
echo "$story $step $started $EPOCHREALTIME" >>"$data/log"
