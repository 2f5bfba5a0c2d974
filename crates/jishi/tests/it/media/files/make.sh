#!/bin/bash
# Makes the files in this folder, with ffmpeg, exiftool and jq. Each tells the longitude 116.4074 in several places.
# packets.json has where ffprobe finds the pictures and the sound in each video.
set -euo pipefail
cd "$(dirname "$0")"

place=+39.9042+116.4074/
subtitles=$(mktemp --suffix .srt)
trap 'rm "$subtitles"' EXIT
printf '1\n00:00:00,000 --> 00:00:00,200\nGPS %s\n\n2\n00:00:00,200 --> 00:00:00,400\nGPS %s\n' $place $place >"$subtitles"

record() {
  ffmpeg -v error -y -f lavfi -i testsrc=s=32x16:r=10:d=0.4 -f lavfi -i sine=r=8000:d=0.4 -i "$subtitles" \
    -map 0 -map 1 -map 2 -fflags +bitexact -flags +bitexact \
    -metadata location=$place -metadata title=$place -metadata:s:v title=$place "$@"
}
h264=(-c:v libx264 -pix_fmt yuv420p -bsf:v filter_units=remove_types=6 -c:s mov_text)
mp4=("${h264[@]}" -c:a aac -b:a 8k)
webm=(-c:v libvpx -c:a libopus -b:a 6k -c:s webvtt)

record "${mp4[@]}" -brand XAVC camera.mp4
record "${mp4[@]}" -movflags empty_moov -frag_duration 200000 fragments.mp4
record "${mp4[@]}" -movflags empty_moov+omit_tfhd_offset -frag_duration 200000 chained-fragments.mp4
record "${h264[@]}" -c:a pcm_u8 -ar 2000 -timecode 00:00:00:00 -movflags use_metadata_tags+faststart \
  -metadata com.apple.quicktime.location.ISO6709=$place phone.mov
record "${webm[@]}" tagged.webm
record "${webm[@]}" -live 1 -f webm - >live.webm
ffmpeg -v error -y -f lavfi -i testsrc=s=32x16:r=10:d=0.3 animation.gif
exiftool -q -overwrite_original -XMP:GPSLongitude=116.4074 -XMP:City=$place -Comment=$place animation.gif camera.mp4

for video in *.mp4 *.mov *.webm; do
  ffprobe -v error -show_packets -of json "$video" | jq --arg name "$video" \
    '{($name): [.packets[] | select(.codec_type | IN("video", "audio")) | [.pos, .size | tonumber]]}'
done | jq -cs add >packets.json
